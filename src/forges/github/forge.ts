import { Refusal } from "../../base/refusal.ts";
import type { Config } from "../../config/schema.ts";
import type { Forge, PullRequest, PullRequestDraft, PullRequests } from "../forge.ts";
import { callGitHub } from "./api.ts";

interface GitHubPull {
  number: number;
  html_url: string;
  state: "open" | "closed";
  merged_at: string | null;
  body: string | null;
  head: { ref: string };
  labels: { name: string }[];
}

function requestOf({ number, html_url: url, state, merged_at, body, labels }: GitHubPull): PullRequest {
  return { number, url, state: merged_at ? "merged" : state, body: body ?? "", labels: labels.map(({ name }) => name) };
}

/** The few calls to GitHub's REST API that delivery needs. */
class GitHub implements PullRequests {
  private readonly token = process.env.GITHUB_TOKEN?.trim();

  constructor(
    private readonly settings: NonNullable<Config["delivery"]["github"]>,
    private readonly signal: AbortSignal,
  ) {
    if (this.token) return;
    throw new Refusal("GITHUB_TOKEN_MISSING", {
      problem: "delivery.github is set, but this process has no GITHUB_TOKEN.",
      remedy: "Start it with a token that may write pull requests, then try the job again.",
    });
  }

  private call<T>(method: string, path: string, body?: object): Promise<T> {
    const { settings, token = "", signal } = this;
    const remedy = `Check delivery.github, and that GITHUB_TOKEN may write pull requests in ${settings.repository}.`;
    return callGitHub({ ...settings, token, signal, remedy }, method, path, body);
  }

  async find(branch: string): Promise<PullRequest | null> {
    const head = `${this.settings.repository.split("/")[0]}:${branch}`;
    for (const state of ["open", "closed"]) {
      const query = new URLSearchParams({ head, state, sort: "created", direction: "desc" });
      const pull = (await this.call<GitHubPull[]>("GET", `/pulls?${query}`)).find((one) => one.head.ref === branch);
      if (pull) return requestOf(pull);
    }
    return null;
  }

  async save(
    { title, body, head, base, labels: wanted }: PullRequestDraft,
    open: PullRequest | null,
  ): Promise<PullRequest> {
    const saved = requestOf(
      await (open
        ? this.call<GitHubPull>("PATCH", `/pulls/${open.number}`, { title, body })
        : this.call<GitHubPull>("POST", "/pulls", { title, body, head, base })),
    );
    // GitHub makes a label that the repository does not have yet.
    const labels = wanted.filter((label) => !saved.labels.includes(label));
    if (labels.length > 0) await this.call("POST", `/issues/${saved.number}/labels`, { labels });
    return saved;
  }

  async close({ number }: PullRequest): Promise<void> {
    await this.call("PATCH", `/pulls/${number}`, { state: "closed" });
  }
}

export const github: Forge = {
  name: "github",
  tokenVariables: ["GITHUB_TOKEN"],
  setUpIn: ({ github: settings }) => (settings ? (signal) => new GitHub(settings, signal) : null),
};
