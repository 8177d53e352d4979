import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { envFilesAmong } from "../base/secrets.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { fieldsIn, type Git, nulSeparated } from "./git.ts";
import { withPrivateIndex, writeTree } from "./private-index.ts";
import type { Repo } from "./repo.ts";

/** Never source, even in a project whose .gitignore forgets them. */
const ALWAYS_IGNORED = ["node_modules", ".venv", "venv", "__pycache__", ".pytest_cache", ".DS_Store"];

const NOT_TRACKED = ["ls-files", "-z", "--others", ...ALWAYS_IGNORED.map((name) => `-x${name}`)];
const UNTRACKED = [...NOT_TRACKED, "--exclude-standard"];

/** A dump or a data set that lies in the project would be copied into git's folder. Past this it counts as ignored. */
const MAX_UNTRACKED_MEGABYTES = 100;

export interface Snapshot {
  /** Every file that is tracked, or could be, as it is on disk. */
  tree: string;
  /** What git ignores or cannot hold. A folder ends with a slash. */
  ignored: string[];
  /** The `.env` files and key files in `tree`, which are searched for secrets. */
  envFiles: string[];
}

async function addFiles(git: Git, files: string[], encoding: BufferEncoding = "utf8"): Promise<void> {
  if (files.length === 0) return;
  const input = Buffer.from(nulSeparated(files), encoding);
  await git.bytes(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
}

/** Brings an index up to date with its working tree. `apart` is what it cannot hold: nested repositories and huge files. */
export async function stageEverything(
  git: Git,
  root: string,
  leaveOut: (file: string) => boolean = () => false,
): Promise<{ added: string[]; apart: string[] }> {
  const [listing] = await Promise.all([git.bytes(UNTRACKED), git.bytes(["add", "--update"])]);
  const untracked = fieldsIn(listing);
  const isHuge = (file: string): boolean =>
    (lstat(path.join(root, file))?.size ?? 0) > MAX_UNTRACKED_MEGABYTES * 2 ** 20;
  const apart = new Set(untracked.filter((file) => file.endsWith("/") || isHuge(file)));
  const added = untracked.filter((file) => !apart.has(file) && !leaveOut(file));
  // A name that is not UTF-8 goes back to git as the bytes that it came as.
  const isAdded = new Set(added);
  const asBytes = listing.toString("latin1").split("\0");
  const toAdd = asBytes.filter((_, at) => isAdded.has(untracked[at] ?? ""));
  await addFiles(git, toAdd, "latin1");
  return { added, apart: [...apart] };
}

/** `assume-unchanged` and `skip-worktree` hide edits. A file that a sparse checkout left out is no edit. */
async function stageHiddenEdits(git: Git, root: string, entries: string[]): Promise<void> {
  const hidden = entries
    .filter((entry) => /^[a-z] /.test(entry) || (entry.startsWith("S ") && lstat(path.join(root, entry.slice(2)))))
    .map((entry) => entry.slice(2));
  if (hidden.length === 0) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
    await git.bytes(["update-index", flag, "-z", "--stdin"], { input: nulSeparated(hidden) });
  }
  await addFiles(git, hidden);
}

/** Starts from a copy of the user's index, so that unchanged files are not read again. */
function copyIndex(repo: Repo, indexFile: string): void {
  const source = path.join(repo.gitDir, "index");
  const stats = lstat(source);
  if (!stats) return;
  fs.copyFileSync(source, indexFile);
  // Git rereads files that are as new as the index. A newer copy would make it trust them.
  fs.utimesSync(indexFile, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** A folder ends with a slash. */
export function listIgnored(git: Git): Promise<string[]> {
  return git.fields([...UNTRACKED, "--ignored", "--directory"]);
}

/** The files that are searched for secrets, ignored ones included, for a command that needs no snapshot. */
export async function listEnvFiles(git: Git): Promise<string[]> {
  const [tracked, others] = await Promise.all([git.fields(["ls-files", "-z"]), git.fields(NOT_TRACKED)]);
  return envFilesAmong(tracked, others);
}

export function snapshotWorkingTree(repo: Repo): Promise<Snapshot> {
  return withPrivateIndex(repo, async (git, indexFile) => {
    copyIndex(repo, indexFile);
    const [entries, { added, apart }, ignored] = await Promise.all([
      git.fields(["ls-files", "-z", "-v"]),
      stageEverything(git, repo.root),
      listIgnored(git),
    ]);
    await stageHiddenEdits(git, repo.root, entries);
    // The config belongs to the contract even where a person keeps it out of git.
    if (ignored.includes(CONFIG_FILE)) await addFiles(git, [CONFIG_FILE]);
    const tracked = entries.map((entry) => entry.slice(2));
    return {
      tree: await writeTree(repo, git),
      ignored: [...ignored.filter((file) => file !== CONFIG_FILE), ...apart],
      envFiles: envFilesAmong(tracked, added),
    };
  });
}
