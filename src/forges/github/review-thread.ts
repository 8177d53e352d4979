import { askGitHub, callGitHub, type GitHubAccess } from "./api.ts";

const PAGE_SIZE = 100;

export interface PullHead {
  ref: string;
  sha: string;
  /** Null once a fork is deleted. */
  repo: { full_name: string } | null;
}

export interface IssueComment {
  id: number;
  body: string;
  user: { login: string; type: string } | null;
}

/** One pull request, as the Action talks to it. */
export class ReviewThread {
  constructor(
    readonly access: GitHubAccess,
    readonly number: number,
  ) {}

  read(): Promise<{ state: string; head: PullHead }> {
    return callGitHub(this.access, "GET", `/pulls/${this.number}`);
  }

  isFork({ repo }: PullHead): boolean {
    return repo?.full_name.toLowerCase() !== this.access.repository.toLowerCase();
  }

  /** Anyone can write our mark into a comment. Only a person's token has a login: a workflow's or an app's is a bot. */
  async findComment(mark: string): Promise<IssueComment | undefined> {
    const { status, text } = await askGitHub(this.access, "GET", "/user");
    const login = status === 200 ? (JSON.parse(text) as { login: string }).login : null;
    const isOurs = ({ user, body }: IssueComment): boolean =>
      body.startsWith(mark) && (user?.type === "Bot" || user?.login === login);
    for (let page = 1; ; page++) {
      const path = `/issues/${this.number}/comments?per_page=${PAGE_SIZE}&page=${page}`;
      const comments = await callGitHub<IssueComment[]>(this.access, "GET", path);
      const found = comments.find(isOurs);
      if (found || comments.length < PAGE_SIZE) return found;
    }
  }

  async saveComment(body: string, existing: Pick<IssueComment, "id"> | undefined): Promise<void> {
    await (existing
      ? callGitHub(this.access, "PATCH", `/issues/comments/${existing.id}`, { body })
      : callGitHub(this.access, "POST", `/issues/${this.number}/comments`, { body }));
  }

  /** GitHub gives the role `maintain` as `write` here, and `triage` as `read`. */
  async mayWrite(login: string): Promise<boolean> {
    const path = `/collaborators/${encodeURIComponent(login)}/permission`;
    const { permission } = await callGitHub<{ permission: string }>(this.access, "GET", path);
    return permission === "admin" || permission === "write";
  }

  async addLabel(label: string): Promise<void> {
    await callGitHub(this.access, "POST", `/issues/${this.number}/labels`, { labels: [label] });
  }
}
