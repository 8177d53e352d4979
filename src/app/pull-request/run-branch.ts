import { OWN_IDENTITY } from "../../repo/git.ts";
import type { Repo } from "../../repo/repo.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { openStore } from "../../store/store.ts";
import { listQuarantines } from "../../triage/quarantine.ts";
import type { Invocation } from "../invocation.ts";
import { judgeContext, openProject } from "../project.ts";
import { recordRun } from "../runs/record-run.ts";
import { selectSuites } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { requireDigests } from "./approval.ts";
import { baseContract } from "./base.ts";
import { judgeBranch } from "./judge-branch.ts";

interface BranchRequest {
  base: string;
  allowed: readonly string[];
  suite?: string;
  deep?: boolean;
}

/** CI checks a pull request out with no branch, so one of Fairgreen's is known by its commit. */
async function isOwnOffer({ git }: Repo, base: string): Promise<boolean> {
  const committers = await git.text(["log", "--no-show-signature", "--format=%ce", `${base}..HEAD`, "--"]);
  return committers.split("\n").includes(OWN_IDENTITY.GIT_COMMITTER_EMAIL);
}

/** `run --base`. */
export async function runBranch(from: Invocation, { base, allowed, suite, deep }: BranchRequest): Promise<RunRecord> {
  requireDigests(allowed);
  const startedAt = new Date();
  const [state, sandbox] = await Promise.all([openProject(from.cwd), probeSandbox()]);
  const [{ contract, commit }, store] = await Promise.all([baseContract(state, base), openStore(state.repo)]);
  const context = { ...judgeContext(state, contract, sandbox, from), excuses: await listQuarantines(store) };
  const options = { base: commit, allowed, deep, suites: selectSuites(contract, suite) };
  const judged = await judgeBranch(context, state.tree, options);
  const onOffer = await isOwnOffer(state.repo, commit);
  return recordRun(store, { ...judged, context, head: state.head, source: "run", startedAt, deep, onOffer });
}
