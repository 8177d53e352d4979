import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { errorCode, Refusal } from "../base/refusal.ts";
import { digestOf } from "../base/text.ts";
import { Git } from "./git.ts";

/** No command needs a temporary folder for this long, so an older one was left by a kill. */
const ABANDONED_AFTER_MS = 3600_000;

export interface Repo {
  root: string;
  /** This worktree's own git folder. */
  gitDir: string;
  commonDir: string;
  /** Out of `git clean`'s reach, and shared by all worktrees. */
  stateDir: string;
  /** Names this worktree in refs, and stays the same when the repository moves. */
  worktreeId: string;
  /** State that belongs to this worktree alone. */
  worktreeStateDir: string;
  git: Git;
  /** Git's folder cannot be written, and `stateDir` is a temporary stand-in. */
  isReadOnly?: true;
}

export interface Head {
  /** Null before the first commit. */
  commit: string | null;
  tree: string | null;
  /** Null when detached. */
  branch: string | null;
}

export async function openRepo(cwd: string): Promise<Repo> {
  const query = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const answer = await new Git(cwd).text(query).catch((error: unknown) => {
    if (!(error instanceof Refusal) || !/not a git repository|in a work tree/.test(error.message)) throw error;
    throw new Refusal("NOT_A_REPOSITORY", {
      problem: `${cwd} is not in a git repository's working tree.`,
      remedy: "Go to your project, or run `git init` here: Fairgreen keeps the contract in git.",
    });
  });
  const [root = "", gitDir = "", commonDir = ""] = answer.split("\n");
  // Git repeats an option that it does not know.
  if (root.startsWith("--")) {
    throw new Refusal("GIT_TOO_OLD", { problem: "Fairgreen needs git 2.31 or later.", remedy: "Upgrade git." });
  }
  const stateDir = path.join(commonDir, "fairgreen");
  const worktreeId = gitDir === commonDir ? "main" : digestOf(path.basename(gitDir));
  const worktreeStateDir = path.join(stateDir, "worktrees", worktreeId);
  return { root, gitDir, commonDir, stateDir, worktreeId, worktreeStateDir, git: new Git(root) };
}

/** In the state folder. The caller removes it; one that a kill left behind is removed here. */
export function makeTemporaryFolder({ stateDir }: Repo): string {
  const parent = path.join(stateDir, "tmp");
  fs.mkdirSync(parent, { recursive: true });
  for (const old of fs.readdirSync(parent).map((name) => path.join(parent, name))) {
    if (Date.now() - (lstat(old)?.mtimeMs ?? 0) > ABANDONED_AFTER_MS) fs.rmSync(old, { recursive: true, force: true });
  }
  return fs.mkdtempSync(`${parent}${path.sep}`);
}

/** By trying, since a sandbox may forbid what the permissions allow. */
export function canWriteState(repo: Repo): boolean {
  try {
    fs.rmdirSync(makeTemporaryFolder(repo));
    return true;
  } catch (error) {
    // Node's recursive mkdir reports a read-only mount as ENOENT.
    if (["EROFS", "EACCES", "EPERM", "ENOENT"].includes(errorCode(error) ?? "")) return false;
    throw error;
  }
}

export async function readHead({ git }: Repo): Promise<Head> {
  const answer = await git.text(["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD"], { allow: [128] });
  const [commit = null, tree = null, ref] = answer.split("\n");
  const branchOf = (name: string): string | null => /^refs\/heads\/(.+)/.exec(name)?.[1] ?? null;
  if (ref) return { commit, tree, branch: branchOf(ref) };
  return { commit: null, tree: null, branch: branchOf(await git.text(["symbolic-ref", "HEAD"])) };
}

/** Null when the two share no history, or one of them is unknown. */
export async function mergeBase({ git }: Repo, one: string, other: string): Promise<string | null> {
  return (await git.text(["merge-base", "--end-of-options", one, other], { allow: [1, 128] })) || null;
}

/** On a laptop, the person is git's user. */
export async function currentPerson({ git }: Repo): Promise<string> {
  const identity = await git.text(["var", "GIT_AUTHOR_IDENT"], { allow: [128] });
  return identity.replace(/ \d+ [+-]\d+$/, "") || accountName();
}

/** A container often runs under a number that has no account. */
function accountName(): string {
  try {
    return os.userInfo().username;
  } catch {
    return `user ${process.getuid?.()}`;
  }
}

/** Runs a job on an index of its own. The user's index is never written. */
export async function withPrivateIndex<T>(repo: Repo, job: (git: Git, indexFile: string) => Promise<T>): Promise<T> {
  const folder = makeTemporaryFolder(repo);
  const indexFile = path.join(folder, "index");
  try {
    return await job(repo.git.with({ GIT_INDEX_FILE: indexFile }), indexFile);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
