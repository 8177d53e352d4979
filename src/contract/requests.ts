import path from "node:path";
import { readJson } from "../base/files.ts";
import { type PathTest, pathMatcher } from "../base/globs.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { holdOnly } from "../repo/held.ts";
import { removeLasting, writeLasting } from "../repo/lasting-state.ts";
import { exclusively } from "../repo/locks.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, diffTrees } from "../repo/trees.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { isHookSettings } from "./hook-settings.ts";

const VERSION = 1;

/** The agent holds that these paths must change. */
interface ChangeRequest {
  patterns: string[];
  reason: string;
}

/** A test that was weakened during an agent's turn, by nobody knows whom. A null blob is no file. */
export interface DoubtedFile {
  path: string;
  blob: string | null;
  /** What HEAD held when the turn ended. Whoever commits the file after that has answered. */
  committed: string | null;
}

/** What waits for a person's answer in one worktree. No commit, prompt or session closes it. */
export interface OpenReview {
  version: number;
  /** The contract before the changes, which is what they are shown against. */
  tree: string;
  /** Where the changes were last seen. */
  branch: string | null;
  requests: ChangeRequest[];
  doubts: DoubtedFile[];
}

export const reviewFile = (repo: Repo): string => path.join(repo.worktreeStateDir, "review.json");

export function readReview(repo: Repo): OpenReview | null {
  const review = readJson<OpenReview>(reviewFile(repo));
  if (review) requireKnownVersion("The open review", review.version, VERSION);
  return review;
}

/** Null closes it, and so does having nothing in it. */
export function changeReview(
  repo: Repo,
  change: (review: OpenReview | null) => Promise<OpenReview | null> | OpenReview | null,
): Promise<void> {
  return exclusively(path.join(repo.stateDir, "reviewing"), async () => {
    const changed = await change(readReview(repo));
    const kept = changed && changed.requests.length + changed.doubts.length > 0 ? changed : null;
    await (kept ? writeLasting(repo, reviewFile(repo), kept) : removeLasting(repo, reviewFile(repo)));
    await holdOnly(repo, `reviews/${repo.worktreeId}`, async () => (kept ? [kept.tree] : []));
  });
}

export function requestedPatterns(review: OpenReview | null): string[] {
  return review?.requests.flatMap(({ patterns }) => patterns) ?? [];
}

/** Fairgreen's own settings are a person's alone. */
export function requestMatcher(patterns: readonly string[]): PathTest {
  const matches = pathMatcher(patterns);
  return (file) => matches(file) && file !== CONFIG_FILE && !isHookSettings(file);
}

/** The review, brought up to the contract's `tree` in all but the files that wait already. */
export async function reviewFrom(
  repo: Repo,
  review: OpenReview | null,
  { tree, branch }: Pick<OpenReview, "tree" | "branch">,
): Promise<OpenReview> {
  if (!review) return { version: VERSION, tree, branch, requests: [], doubts: [] };
  const isRequested = requestMatcher(requestedPatterns(review));
  const waits = (file: string): boolean => isRequested(file) || review.doubts.some((doubt) => doubt.path === file);
  const older = (await diffTrees(repo, tree, review.tree)).filter((change) => waits(change.path));
  return { ...review, tree: await applyChanges(repo, tree, older) };
}
