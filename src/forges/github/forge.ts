import { Refusal } from "../../base/refusal.ts";
import type { Config } from "../../config/schema.ts";
import type { Forge, PullRequest, PullRequests } from "../forge.ts";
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
function pullRequestsAt(settings: NonNullable<Config["delivery"]["github"]>, signal: AbortSignal): PullRequests {
  const token = process.env.GITHUB_TOKEN?.trim();
  if (!token) {
    throw new Refusal("GITHUB_TOKEN_MISSING", {
      problem: "delivery.github is set, but this process has no GITHUB_TOKEN.",
      remedy: "Start it with a token that may write pull requests, then try the job again.",
    });
  }
  const remedy = `Check delivery.github, and that GITHUB_TOKEN may write pull requests in ${settings.repository}.`;
  const access = { ...settings, token, signal, remedy };
  return {
    async find(branch) {
      const head = `${settings.repository.split("/")[0]}:${branch}`;
      for (const state of ["open", "closed"]) {
        const query = new URLSearchParams({ head, state, sort: "created", direction: "desc" });
        const pulls = await callGitHub<GitHubPull[]>(access, "GET", `/pulls?${query}`);
        const pull = pulls.find((one) => one.head.ref === branch);
        if (pull) return requestOf(pull);
      }
      return null;
    },
    async save({ title, body, head, base, labels: wanted }, open) {
      const saved = requestOf(
        await (open
          ? callGitHub<GitHubPull>(access, "PATCH", `/pulls/${open.number}`, { title, body })
          : callGitHub<GitHubPull>(access, "POST", "/pulls", { title, body, head, base })),
      );
      // GitHub makes a label that the repository does not have yet.
      const labels = wanted.filter((label) => !saved.labels.includes(label));
      if (labels.length > 0) await callGitHub(access, "POST", `/issues/${saved.number}/labels`, { labels });
      return saved;
    },
    close: ({ number }) => callGitHub(access, "PATCH", `/pulls/${number}`, { state: "closed" }),
  };
}

export const github: Forge = {
  name: "github",
  tokenVariables: ["GITHUB_TOKEN"],
  setUpIn: ({ github: settings }) => (settings ? (signal) => pullRequestsAt(settings, signal) : null),
};
