import { Refusal } from "../../base/refusal.ts";
import { clip } from "../../base/text.ts";
import { Postponed } from "../../queue/postponed.ts";
import { send } from "../http.ts";

const MAX_ERROR_LENGTH = 500;

export interface GitHubAccess {
  apiUrl: string;
  /** OWNER/NAME */
  repository: string;
  token: string;
  signal: AbortSignal;
  /** What to check when GitHub refuses a call. */
  remedy: string;
}

/** `path` is from the API's root. */
export function askGitHub(
  { apiUrl, token, signal }: GitHubAccess,
  method: string,
  path: string,
  body?: object,
): ReturnType<typeof send> {
  const headers = {
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
    "user-agent": "fairgreen",
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
  };
  const request = { method, headers, body: body && JSON.stringify(body) };
  return send({ name: "GitHub", code: "GITHUB", signal }, apiUrl.replace(/\/+$/, "") + path, request);
}

/** One call to the REST API. `path` is from the repository's own. */
export async function callGitHub<T>(access: GitHubAccess, method: string, path: string, body?: object): Promise<T> {
  const { status, text } = await askGitHub(access, method, `/repos/${access.repository}${path}`, body);
  if (status < 300) return JSON.parse(text) as T;
  // Another worker opened it a moment ago. The next start finds it.
  if (status === 422 && text.includes("A pull request already exists"))
    throw new Postponed("GITHUB_UNAVAILABLE", "GitHub has a pull request that it does not list yet.");
  throw new Refusal("GITHUB_REFUSED", {
    problem: `GitHub answered ${status} to ${method} ${path.split("?")[0]}: ${clip(text, MAX_ERROR_LENGTH)}`,
    remedy: access.remedy,
  });
}
