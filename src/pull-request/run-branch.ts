import type { Judgement } from "../judge/judgement.ts";
import { OWN_IDENTITY } from "../repo/git.ts";
import { openRepo, type Repo } from "../repo/repo.ts";
import type { Invocation } from "../runs/invocation.ts";
import { findMergeBase } from "../runs/judging/base.ts";
import { type Judging, openJudging } from "../runs/judging/open.ts";
import { recordRun } from "../runs/record-run.ts";
import { selectSuites } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { requireDigests } from "./approval.ts";
import { explainFailures } from "./failures.ts";
import { judgeBranch } from "./judge-branch.ts";

interface BranchRequest {
  base: string;
  allowed: readonly string[];
  suite?: string;
  deep?: boolean;
  read?: (judging: Judging, judgement: Judgement) => Promise<Judgement>;
}

/** CI checks a pull request out with no branch, so one of Fairgreen's is known by its commit. */
async function isOwnOffer({ git }: Repo, base: string): Promise<boolean> {
  const committers = await git.text(["log", "--no-show-signature", "--format=%ce", `${base}..HEAD`, "--"]);
  return committers.split("\n").includes(OWN_IDENTITY.GIT_COMMITTER_EMAIL);
}

/** `run --base`. */
export async function runBranch(from: Invocation, request: BranchRequest): Promise<RunRecord> {
  const { base, allowed, suite, deep, read } = request;
  requireDigests(allowed);
  const startedAt = new Date();
  const commit = await findMergeBase(await openRepo(from.cwd), base);
  const judging = await openJudging(from, "working", { base: commit });
  const { state, context, store } = judging;
  const options = { base: commit, allowed, deep, suites: selectSuites(context.contract, suite) };
  const judged = await judgeBranch(context, state.tree, { ...options, read: read && ((own) => read(judging, own)) });
  const { notes, failOnBase } = await explainFailures(context, judged.judgement.runs, judged.pullRequest);
  const judgement = { ...judged.judgement, notes: [...notes, ...judged.judgement.notes] };
  const pullRequest = { ...judged.pullRequest, failOnBase };
  const onOffer = await isOwnOffer(state.repo, commit);
  return recordRun(store, {
    judgement,
    pullRequest,
    context,
    head: state.head,
    source: "run",
    startedAt,
    deep,
    onOffer,
  });
}
