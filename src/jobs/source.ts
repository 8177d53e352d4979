import { messageOf, Refusal } from "../base/refusal.ts";
import { isSecretFile } from "../base/secrets.ts";
import type { WorkingState } from "../contract/contract.ts";
import { gatherLocalFiles } from "../contract/local-files.ts";
import { remoteDefaultBranch, USUAL_DEFAULT_BRANCHES } from "../repo/default-branch.ts";
import { REMOTE, REMOTE_BRANCHES } from "../repo/remote.ts";
import { type Head, type Repo, readHead } from "../repo/repo.ts";
import { applyChanges, commitOfTree, diffTrees, reversed } from "../repo/trees.ts";
import { worktreeName } from "../runs/coverage.ts";
import { resolveTerms, type Terms } from "../runs/judging/terms.ts";
import { readSettledState } from "../runs/project.ts";
import { commitAt, fetchBranch, hasRemote, storePack } from "./git-transfer.ts";
import type { Jobs, Log } from "./jobs.ts";
import type { CarriedTerms, JobSource, WantedSource } from "./payloads.ts";

export async function requireBranchName({ git }: Repo, branch: string): Promise<void> {
  const normal = await git.text(["check-ref-format", "--normalize", `refs/heads/${branch}`], { allow: [1] });
  if (normal === `refs/heads/${branch}`) return;
  throw new Refusal("BRANCH_UNKNOWN", {
    problem: `"${branch}" is no name of a branch.`,
    remedy: "Check its spelling.",
  });
}

export async function defaultBranch(repo: Repo): Promise<string> {
  const named = await remoteDefaultBranch(repo);
  if (named) return named;
  for (const usual of USUAL_DEFAULT_BRANCHES) if (await commitAt(repo, `refs/heads/${usual}`)) return usual;
  return (await readHead(repo)).branch ?? "main";
}

/** In a team, the blob that takes these commits to another clone. */
async function packForTeam(jobs: Jobs, commits: string[]): Promise<string | null> {
  if (!jobs.isTeam) return null;
  const pushed = await jobs.repo.git.text(["for-each-ref", "--format=%(objectname)", REMOTE_BRANCHES]);
  return storePack(jobs, commits, pushed.split("\n").filter(Boolean));
}

/** A team's database keeps what it is sent, so a file of credentials that was never committed stays behind. */
async function fitToSend({ repo, isTeam }: Jobs, head: Head, tree: string): Promise<string> {
  if (!isTeam) return tree;
  const changes = await diffTrees(repo, head.tree ?? (await repo.git.text(["mktree"])), tree);
  const secret = changes.filter(({ path, before }) => !before && isSecretFile(path));
  return applyChanges(repo, tree, secret.map(reversed));
}

async function termsToCarry(jobs: Jobs, state: WorkingState, terms: Terms): Promise<CarriedTerms> {
  const { repo, isTeam } = jobs;
  const { contract, hiddenEdits } = await resolveTerms(state, terms);
  const { origin, seal } = contract;
  // A team's worker cannot see the person's ignored files.
  const inIgnored = isTeam ? gatherLocalFiles(repo, contract, state).findings : [];
  return {
    origin,
    commit: await commitOfTree(repo, await fitToSend(jobs, state.head, contract.tree), "Fairgreen contract"),
    paths: seal?.paths ?? [],
    pins: seal?.pins ?? [],
    // The hashes have done their work, and there is one for every frozen file.
    seal: seal && { ...seal, raw: {}, ...(isTeam && { ignored: [], variables: {} }) },
    hiddenEdits: [...hiddenEdits, ...inIgnored],
  };
}

/** The person's files as they are now, with the terms that the same command would have on the command line. */
export async function captureWorkingTree(
  jobs: Jobs,
  termsFor: (state: WorkingState) => Terms | Promise<Terms>,
): Promise<JobSource> {
  const { repo } = jobs;
  const state = await readSettledState(repo);
  const { head } = state;
  const tree = await fitToSend(jobs, head, state.tree);
  const commit =
    (tree === head.tree && head.commit) || (await commitOfTree(repo, tree, "Uncommitted work", head.commit));
  const terms = await termsToCarry(jobs, state, await termsFor(state));
  const pack = await packForTeam(jobs, [commit, terms.commit]);
  return {
    commit,
    head: head.commit,
    branch: head.branch,
    origin: "working-tree",
    worktree: worktreeName(repo),
    pack,
    terms,
  };
}

/** A laptop that is offline goes by its own branch. */
async function remoteCommit({ repo, isTeam }: Jobs, branch: string, log: Log): Promise<string | null> {
  if (!(await hasRemote(repo))) return null;
  return fetchBranch(repo, branch).catch((error: unknown) => {
    if (isTeam) throw error;
    log.warn({ branch, reason: messageOf(error) }, `${REMOTE} cannot be reached, so the local branch is used`);
    return null;
  });
}

export async function localSource(jobs: Jobs, branch: string): Promise<JobSource | null> {
  const commit = await commitAt(jobs.repo, `refs/heads/${branch}`);
  if (!commit) return null;
  return { commit, head: commit, branch, origin: "local", pack: await packForTeam(jobs, [commit]), terms: null };
}

/** A branch as the remote has it, or else as this clone has it. */
export async function resolveSource(jobs: Jobs, wanted: WantedSource, log: Log): Promise<JobSource> {
  if ("commit" in wanted) return wanted;
  const branch = wanted.branch ?? (await defaultBranch(jobs.repo));
  await requireBranchName(jobs.repo, branch);
  const remote = await remoteCommit(jobs, branch, log);
  if (remote) return { commit: remote, head: remote, branch, origin: "remote", pack: null, terms: null };
  const local = await localSource(jobs, branch);
  if (local) return local;
  throw new Refusal("BRANCH_UNKNOWN", {
    problem: `Neither ${REMOTE} nor this clone has a branch "${branch}".`,
    remedy: "Push it, or correct its name.",
  });
}
