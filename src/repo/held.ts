import fs from "node:fs";
import path from "node:path";
import { namesIn } from "../base/files.ts";
import { unique } from "../base/lists.ts";
import { lastingRefsOf } from "./lasting-state.ts";
import { changeRefs, ownRef, ownRefsBelow, type RefChange, refCommands } from "./own-refs.ts";
import type { Repo } from "./repo.ts";
import { makeLockedFolder, sweep, type TemporaryFolder } from "./sweep.ts";
import { dropRemovedWorktrees } from "./worktree-state.ts";

/*
 * `git gc` drops what no ref leads to, so each object that state names has a ref: HELD/OWNER/HASH. A ref to a tree
 * does not show in `git log --all`. These are not per-worktree refs, which a gc in another worktree would overlook.
 */
const HELD = "held";
const IN_USE = "in-use";

const deletions = (names: readonly string[]): RefChange[] => names.map((name) => [ownRef(name), null]);

const refsBelow = async (repo: Repo, parents: readonly string[]): Promise<string[]> => [
  ...(await ownRefsBelow(repo, parents)).keys(),
];

const deleteRefs = (repo: Repo, names: readonly string[]): Promise<void> => changeRefs(repo, deletions(names));

/** Those of these hashes that git has. */
export async function existing({ git }: Repo, hashes: readonly string[]): Promise<Set<string>> {
  if (hashes.length === 0) return new Set();
  const lines = await git.text(["cat-file", "--batch-check=%(objectname)"], { input: `${hashes.join("\n")}\n` });
  return new Set(lines.split("\n").filter((line) => !line.includes(" ")));
}

/** Keeps trees or commits from `git gc` until their owner lets them go. Objects beside a read-only `.git` need no ref. */
export async function hold(repo: Repo, owner: string, hashes: readonly string[]): Promise<void> {
  if (repo.isReadOnly) return;
  const refs = unique(hashes).map((hash): RefChange => [ownRef(`${HELD}/${owner}/${hash}`), hash]);
  await changeRefs(repo, refs);
}

/**
 * Makes an owner hold what its state names, and no more. The refs are read before the state, so what another process
 * stores and then holds meanwhile is not let go.
 */
export async function holdOnly(repo: Repo, owner: string, named: () => Promise<Iterable<string>>): Promise<void> {
  if (repo.isReadOnly) return;
  const refs = await refsBelow(repo, [`${HELD}/${owner}`]);
  const held = new Set(refs.map((ref) => path.posix.basename(ref)));
  const wanted = new Set(await named());
  const missing = [...wanted].filter((hash) => !held.has(hash));
  await hold(repo, owner, [...(await existing(repo, missing))]);
  const spare = refs.filter((ref) => !wanted.has(path.posix.basename(ref)));
  // Git may be packing its refs. What stays is let go the next time.
  await deleteRefs(repo, spare).catch(() => {});
}

export async function holdsAny(repo: Repo, owner: string): Promise<boolean> {
  return (await refsBelow(repo, [`${HELD}/${owner}`])).length > 0;
}

/** The owner for state that ends with its worktree. */
export const worktreeOwner = (worktreeId: string): string => `worktrees/${worktreeId}`;

/** What this process has made in a repository. The folder's lock shows that the process lives. */
interface InUse {
  repo: Repo;
  mark: TemporaryFolder;
  /** When each tree was last made. */
  trees: Map<string, number>;
}

const inUse = new Map<string, InUse>();
/** When each job that is under way began. */
const jobs = new Set<{ beganAt: number }>();

const ownerOf = ({ mark }: InUse): string => `${IN_USE}/${path.basename(mark.folder)}`;

/** Lets go of what killed commands and removed worktrees held. */
async function letGoOfOrphans(repo: Repo, marks: string, isDue: boolean): Promise<void> {
  await dropRemovedWorktrees(repo, async (id) => {
    const held = [worktreeOwner(id), `reviews/${id}`].map((owner) => `${HELD}/${owner}`);
    await deleteRefs(repo, await refsBelow(repo, [...held, `seals/${id}`, lastingRefsOf(id)]));
  });
  if (!isDue) return;
  const refs = await refsBelow(repo, [`${HELD}/${IN_USE}`]);
  sweep(marks);
  const live = new Set(namesIn(marks));
  const orphans = refs.filter((ref) => !live.has(ref.split("/").at(-2) ?? ""));
  await deleteRefs(repo, orphans);
}

/** One that fails leaves its mark, so that the next command tries again. */
function letGo(own: InUse, trees: readonly string[]): void {
  try {
    const refs = trees.map((tree) => `${HELD}/${ownerOf(own)}/${tree}`);
    if (refs.length > 0) own.repo.git.bytesSync(["update-ref", "--stdin"], refCommands(deletions(refs)));
  } catch {
    if (fs.existsSync(own.repo.commonDir)) return;
  }
  for (const tree of trees) own.trees.delete(tree);
  if (own.trees.size > 0) return;
  own.mark.remove();
  inUse.delete(own.repo.commonDir);
}

function letGoOfOlderThan(time: number): void {
  for (const own of inUse.values()) {
    const old = [...own.trees].filter(([, madeAt]) => madeAt < time).map(([tree]) => tree);
    letGo(own, old);
  }
}

process.on("exit", () => letGoOfOlderThan(Number.POSITIVE_INFINITY));

/** Holds a tree until this process ends, or the job that it is in. A command that cannot do so goes on without. */
export async function holdInUse(repo: Repo, tree: string): Promise<void> {
  if (repo.isReadOnly) return;
  const steps: Promise<void>[] = [];
  let own = inUse.get(repo.commonDir);
  if (!own) {
    const marks = path.join(repo.stateDir, IN_USE);
    // Without the folder, nothing tells whether refs were left.
    const isDue = !fs.existsSync(marks) || namesIn(marks).length > 0;
    own = { repo, mark: makeLockedFolder(marks), trees: new Map() };
    inUse.set(repo.commonDir, own);
    steps.push(letGoOfOrphans(repo, marks, isDue));
  }
  if (!own.trees.has(tree)) steps.push(hold(repo, ownerOf(own), [tree]));
  own.trees.set(tree, performance.now());
  await Promise.allSettled(steps);
}

/** For a process that goes on afterwards. When the job ends, the trees that no other job can be using are let go. */
export async function holdingTrees<T>(job: () => Promise<T>): Promise<T> {
  const own = { beganAt: performance.now() };
  jobs.add(own);
  try {
    return await job();
  } finally {
    jobs.delete(own);
    letGoOfOlderThan(Math.min(...[...jobs].map(({ beganAt }) => beganAt)));
  }
}
