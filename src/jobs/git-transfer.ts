import { Refusal } from "../base/refusal.ts";
import { digestOf } from "../base/text.ts";
import type { Git } from "../repo/git.ts";
import { REMOTE } from "../repo/remote.ts";
import type { Repo } from "../repo/repo.ts";
import type { Records } from "../runs/records.ts";

/** Fetched branches are kept apart, so that the person's own `origin/*` move only when they fetch. */
const FETCHED = "refs/fairgreen/fetched";

const MAX_PACK_MB = 100;

/** Git can tell a stalled transfer only over HTTP. */
const TRANSFER_TIMEOUT_MS = 30 * 60_000;

/** Nobody is there to interrupt a transfer that has stalled. */
export function overNetwork({ git }: Repo): Git {
  return git.with({ GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "120" }).within(TRANSFER_TIMEOUT_MS);
}

export async function hasRemote({ git }: Repo): Promise<boolean> {
  return (await git.text(["remote"])).split("\n").includes(REMOTE);
}

export async function commitAt({ git }: Repo, ref: string): Promise<string | null> {
  const query = ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`];
  return (await git.text(query, { allow: [1] })) || null;
}

async function fetchRefs(repo: Repo, pattern: string): Promise<void> {
  const options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  // A ref of its own, since an old branch `a` would be in the way of a new `a/b`.
  const target = pattern === "*" ? "all/*" : digestOf(pattern);
  await overNetwork(repo).bytes([
    "fetch",
    ...options,
    "--prune",
    "--refmap=",
    REMOTE,
    `+refs/heads/${pattern}:${FETCHED}/${target}`,
  ]);
}

/** The commit of a branch on the remote, now in this clone too. Null if the remote has no such branch. */
export async function fetchBranch(repo: Repo, branch: string): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const lines = (await overNetwork(repo).text(["ls-remote", REMOTE, ref])).split("\n");
  const commit = lines.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0] ?? null;
  if (commit && !(await isWhole(repo, [commit]))) await fetchRefs(repo, branch);
  return commit;
}

async function isWhole({ git }: Repo, commits: readonly string[]): Promise<boolean> {
  return git.bytes(["rev-list", "--objects", "--quiet", ...commits, "--not", "--all"]).then(
    () => true,
    () => false,
  );
}

/** Stores the objects of some commits, less those of the `known` ones. Returns the blob. */
export async function storePack(
  { repo, store }: Records,
  commits: readonly string[],
  known: readonly string[],
): Promise<string> {
  const input = [...commits, ...known.map((commit) => `^${commit}`), ""].join("\n");
  const pack = await repo.git.bytes(["pack-objects", "--revs", "--stdout", "--quiet"], { input });
  if (pack.length <= MAX_PACK_MB * 2 ** 20) return store.blobs.put(pack);
  throw new Refusal("WORK_TOO_LARGE", {
    problem: `The work that is not on ${REMOTE} comes to more than ${MAX_PACK_MB} MB.`,
    remedy: "Push your commits, or have git ignore the large files.",
  });
}

/** Brings commits into this clone: from their pack, and from the remote as far as the pack leaves out. */
export async function obtainCommits(
  { repo, store }: Records,
  commits: readonly string[],
  pack: string | null,
): Promise<void> {
  if (await isWhole(repo, commits)) return;
  if (pack) await repo.git.bytes(["unpack-objects", "-q"], { input: await store.blobs.get(pack) });
  if (await isWhole(repo, commits)) return;
  if (await hasRemote(repo)) await fetchRefs(repo, "*");
  if (await isWhole(repo, commits)) return;
  throw new Refusal("COMMIT_UNKNOWN", {
    problem: `This clone cannot get commit ${commits[0]?.slice(0, 12)} from ${REMOTE}.`,
    remedy: `Check that both clones have the same ${REMOTE}, and that the commit's branch is still there.`,
  });
}
