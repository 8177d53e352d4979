import { isUtf8 } from "node:buffer";
import { decodeText } from "../base/text.ts";
import { fieldsIn, nulSeparated, OWN_IDENTITY } from "./git.ts";
import { withPrivateIndex, writeTree } from "./private-index.ts";
import type { Repo } from "./repo.ts";

export interface Entry {
  mode: string;
  blob: string;
}

/** `before` is null for a new file, and `after` for a deleted one. */
export interface Change {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

/** A tree, and those of its files that are of interest. */
export interface TreeFiles {
  repo: Repo;
  tree: string;
  paths: string[];
}

export const SYMLINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";
export const EXECUTABLE_MODE = "100755";

const HASH = /^[0-9a-f]{40,64}$/;

const entryOf = (mode = "", blob = ""): Entry | null => (/^0+$/.test(mode) ? null : { mode, blob });

export async function diffTrees({ git }: Repo, from: string, to: string): Promise<Change[]> {
  if (from === to) return [];
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
  const listing = await (HASH.test(from) && HASH.test(to) ? git.lasting(args) : git.bytes(args));
  const fields = fieldsIn(listing);
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldBlob, newBlob] = (fields[at] ?? "").slice(1).split(" ");
    changes.push({ path: fields[at + 1] ?? "", before: entryOf(oldMode, oldBlob), after: entryOf(newMode, newBlob) });
  }
  return changes;
}

/** A patch that `git apply` takes. */
export async function patchBetween({ git }: Repo, from: string, to: string): Promise<Buffer> {
  if (from === to) return Buffer.alloc(0);
  return git.bytes(["diff-tree", "-p", "--binary", "--no-ext-diff", "--no-textconv", "--no-color", from, to]);
}

export async function listTree({ git }: Repo, tree: string): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (const field of await git.fields(["ls-tree", "-r", "-z", tree])) {
    const tab = field.indexOf("\t");
    const [mode = "", , blob = ""] = field.slice(0, tab).split(" ");
    entries.set(field.slice(tab + 1), { mode, blob });
  }
  return entries;
}

function batchInput(names: readonly (string | undefined)[]): string {
  return names.map((name) => `${name && !name.includes("\n") ? name : "0"}\n`).join("");
}

function splitBatch(stream: Buffer, count: number): (Buffer | null)[] {
  let at = 0;
  return Array.from({ length: count }, () => {
    const headerEnd = stream.indexOf("\n", at);
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(stream.toString("utf8", at, headerEnd)) ?? [];
    const start = headerEnd + 1;
    at = size === undefined ? start : start + Number(size) + 1;
    return type === "blob" ? stream.subarray(start, at - 1) : null;
  });
}

/** Reads objects in one call. A name is a hash or TREE:PATH; what is missing, or no file, comes back as null. */
export async function readBlobs({ git }: Repo, names: readonly (string | undefined)[]): Promise<(Buffer | null)[]> {
  if (names.length === 0) return [];
  return splitBatch(await git.bytes(["cat-file", "--batch"], { input: batchInput(names) }), names.length);
}

const namesIn = (tree: string, paths: readonly string[]): string[] => paths.map((path) => `${tree}:${path}`);

function asTexts(paths: readonly string[], blobs: (Buffer | null)[]): Map<string, string> {
  return new Map(paths.flatMap((path, index) => (blobs[index] ? [[path, decodeText(blobs[index])]] : [])));
}

/** The text of each of these files that the tree holds. */
export async function readTexts(repo: Repo, tree: string, paths: readonly string[]): Promise<Map<string, string>> {
  return asTexts(paths, await readBlobs(repo, namesIn(tree, paths)));
}

/** The text of one file, or of the file in the tree that it links to. */
export async function readLinkedText({ git }: Repo, tree: string, path: string): Promise<string | undefined> {
  const stream = await git.bytes(["cat-file", "--batch", "--follow-symlinks"], { input: `${tree}:${path}\n` });
  return asTexts([path], splitBatch(stream, 1)).get(path);
}

/** The same as `readTexts`, for callers that cannot wait. */
export function readTextsSync({ git }: Repo, tree: string, paths: readonly string[]): Map<string, string> {
  const stream = git.bytesSync(["cat-file", "--batch"], batchInput(namesIn(tree, paths)));
  return asTexts(paths, splitBatch(stream, paths.length));
}

export interface TextChange {
  path: string;
  before: string | null;
  after: string | null;
}

export async function readChanges({ git }: Repo, changes: readonly Change[]): Promise<TextChange[]> {
  if (changes.length === 0) return [];
  const hashes = changes.flatMap(({ before, after }) => [before?.blob, after?.blob]);
  const blobs = splitBatch(await git.lasting(["cat-file", "--batch"], batchInput(hashes)), hashes.length);
  const textAt = (index: number): string | null => {
    const bytes = blobs[index];
    return bytes ? decodeText(bytes) : null;
  };
  return changes.map(({ path }, index) => ({ path, before: textAt(2 * index), after: textAt(2 * index + 1) }));
}

/** The tree with these paths set to their `after`. */
export async function applyChanges(
  repo: Repo,
  tree: string,
  changes: readonly Pick<Change, "path" | "after">[],
): Promise<string> {
  if (changes.length === 0) return tree;
  const removed = `0 ${"0".repeat(tree.length)}`;
  const lines = changes.map(({ path, after }) => `${after ? `${after.mode} ${after.blob}` : removed}\t${path}`);
  return withPrivateIndex(repo, async (git) => {
    await git.bytes(["read-tree", tree]);
    await git.bytes(["update-index", "--replace", "-z", "--index-info"], { input: nulSeparated(lines) });
    return writeTree(repo, git);
  });
}

/** The tree with a patch merged in, or null if they conflict. */
export function withPatch(repo: Repo, tree: string, patch: Uint8Array): Promise<string | null> {
  return withPrivateIndex(repo, async (git) => {
    await git.bytes(["read-tree", tree]);
    const merge = ["-c", "apply.ignoreWhitespace=no", "apply", "--cached", "--3way", "--whitespace=nowarn"];
    return git.bytes(merge, { input: patch }).then(
      () => writeTree(repo, git),
      () => null,
    );
  });
}

/** A commit under Fairgreen's own name. */
export function commitOfTree(
  { git }: Pick<Repo, "git">,
  tree: string,
  message: string,
  parent?: string | null,
): Promise<string> {
  const commit = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), tree];
  return git.with(OWN_IDENTITY).text(commit, { input: message.endsWith("\n") ? message : `${message}\n` });
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before };
}

/** The files of a tree that hold one of these texts (-F), or match one of these expressions (-E); only `among` these, if given. */
export async function grepTree(
  repo: Repo,
  tree: string,
  kind: "-F" | "-E",
  needles: string[],
  among?: readonly string[],
): Promise<string[]> {
  if (needles.length === 0 || among?.length === 0) return [];
  const paths = among ? ["--", ...among.map((path) => `:(literal)${path}`)] : [];
  const options = { input: `${needles.join("\n")}\n`, allow: [1] };
  const hits = await repo.git.fields(
    ["grep", "-I", "-l", "-z", "--no-color", kind, "-f", "-", tree, ...paths],
    options,
  );
  return hits.map((hit) => hit.slice(tree.length + 1));
}

/** Stores a text or bytes as they are, and returns the blob. */
export function writeBlob({ git }: Repo, input: string | Buffer): Promise<string> {
  return git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input });
}

/**
 * The tree with a new text in one of its files. The file keeps its mode, and its byte order mark. One that is not
 * UTF-8 stays as it is: reading it as text lost bytes, which the new text would destroy.
 */
export async function withText(repo: Repo, tree: string, path: string, text: string): Promise<string> {
  const [[old], listing] = await Promise.all([
    readBlobs(repo, namesIn(tree, [path])),
    repo.git.text(["--literal-pathspecs", "ls-tree", tree, "--", path]),
  ]);
  if (old && !isUtf8(old)) return tree;
  const input = old?.toString("utf8", 0, 3) === "\ufeff" ? `\ufeff${text}` : text;
  const blob = await writeBlob(repo, input);
  return applyChanges(repo, tree, [{ path, after: { mode: listing.split(" ")[0] ?? "", blob } }]);
}
