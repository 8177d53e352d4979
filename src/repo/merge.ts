import path from "node:path";
import { lstat, readText } from "../base/files.ts";
import { listSome, unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { mergeBase, type Repo } from "./repo.ts";
import type { Change } from "./trees.ts";

/** A conflict that was settled in the file, and is not staged yet, is in nobody's way. */
export async function requireNoConflicts({ git, root }: Repo): Promise<void> {
  const entries = await git.fields(["ls-files", "-z", "--unmerged"]);
  const hasMarkers = (file: string): boolean => /^<{7} .*^>{7} /ms.test(readText(path.join(root, file)) ?? "");
  const files = unique(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1))).filter(hasMarkers);
  if (files.length === 0) return;
  throw new Refusal("MERGE_UNRESOLVED", {
    problem: `A merge, rebase or stash left conflict markers in ${listSome(files)}.`,
    remedy: "Resolve the conflicts or abort, then try again.",
  });
}

/** The files that the other side changed, if git has stopped in the middle of bringing it in. */
async function incomingFiles(repo: Repo): Promise<string[]> {
  const has = (name: string): boolean => lstat(path.join(repo.gitDir, name)) !== undefined;
  const changed = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id"];
  if (has("MERGE_HEAD")) {
    const base = await mergeBase(repo, "HEAD", "MERGE_HEAD");
    return repo.git.fields([...changed, base ?? "HEAD", "MERGE_HEAD"]);
  }
  // Git may leave REBASE_HEAD behind when the rebase is over.
  const isRebasing = has("rebase-merge") || has("rebase-apply");
  const commit = ["CHERRY_PICK_HEAD", "REVERT_HEAD", ...(isRebasing ? ["REBASE_HEAD"] : [])].find(has);
  return commit ? repo.git.fields([...changed, commit]) : [];
}

/** Of these changes, those that a merge in progress brings in and has staged: its commit will hold them. */
export async function mergedChanges(repo: Repo, changes: readonly Change[]): Promise<Change[]> {
  const incoming = new Set(changes.length > 0 ? await incomingFiles(repo) : []);
  if (incoming.size === 0) return [];
  const staged = new Map<string, string>();
  for (const entry of await repo.git.fields(["ls-files", "-z", "--stage"])) {
    const [, blob = "", stage, file = ""] = /^\d+ (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    staged.set(file, stage === "0" ? blob : "unmerged");
  }
  return changes.filter(({ path: file, after }) => incoming.has(file) && staged.get(file) === after?.blob);
}
