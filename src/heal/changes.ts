import { decodeText } from "../base/text.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, type Change, diffTrees, EXECUTABLE_MODE, readBlobs, writeBlob } from "../repo/trees.ts";
import type { Blobs } from "../store/blobs.ts";
import { isBinary } from "./line-merge.ts";
import type { FileChange } from "./proposer.ts";
import type { ProposedFile } from "./shapes.ts";

const PLAIN_MODE = "100644";

export const isPlainFile = ({ before, after }: Change): boolean =>
  [before, after].every((entry) => !entry || entry.mode.startsWith("100"));

export function readFiles(repo: Repo, tree: string, paths: readonly string[]): Promise<(Buffer | null)[]> {
  const names = paths.map((path) => `${tree}:${path}`);
  return readBlobs(repo, names);
}

/** A file keeps its mode. */
export async function treeWith(repo: Repo, tree: string, changes: readonly FileChange[]): Promise<string> {
  const entries: Pick<Change, "path" | "after">[] = [];
  for (const { path, content } of changes) {
    const listing = await repo.git.text(["--literal-pathspecs", "ls-tree", tree, "--", path]);
    const mode = listing.startsWith(EXECUTABLE_MODE) ? EXECUTABLE_MODE : PLAIN_MODE;
    entries.push({ path, after: content && { mode, blob: await writeBlob(repo, content) } });
  }
  return applyChanges(repo, tree, entries);
}

export async function contentsOf(repo: Repo, changes: readonly Change[]): Promise<FileChange[]> {
  const blobs = changes.map(({ after }) => after?.blob);
  const contents = await readBlobs(repo, blobs);
  return changes.map(({ path }, index) => ({ path, content: contents[index] ?? null }));
}

export async function diffOfFile({ git }: Repo, from: string, to: string, path: string): Promise<string> {
  const options = ["-p", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color"];
  return decodeText(await git.bytes(["--literal-pathspecs", "diff-tree", ...options, from, to, "--", path]));
}

/** Keeps both versions of each file in the store, where every machine finds them. */
export async function storeFiles(repo: Repo, blobs: Blobs, from: string, to: string): Promise<ProposedFile[]> {
  const files: ProposedFile[] = [];
  for (const { path, before, after } of await diffTrees(repo, from, to)) {
    const [old = null, now = null] = await readBlobs(repo, [before?.blob, after?.blob]);
    files.push({
      path,
      before: old && (await blobs.put(old)),
      after: now && (await blobs.put(now)),
      isExecutable: after?.mode === EXECUTABLE_MODE,
      isBinary: isBinary(old) || isBinary(now),
      diff: await diffOfFile(repo, from, to, path),
    });
  }
  return files;
}
