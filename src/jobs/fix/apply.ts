import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import type { WorkingState } from "../../contract/contract.ts";
import { unmet } from "../../fix/examine.ts";
import { startingContext } from "../../fix/lifecycle/plan.ts";
import { requireItsBranch } from "../../fix/lifecycle/reproduce.ts";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { SessionJudge } from "../../fix/session-judge.ts";
import { judge } from "../../judge/judge.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { deliver } from "../../repo/deliver.ts";
import { diffTrees, withPatch } from "../../repo/trees.ts";
import { requireConsent } from "../../runs/consent.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openJudging } from "../../runs/judging/open.ts";
import { termsOfFix } from "../../runs/judging/weakened.ts";
import { openProject } from "../../runs/project.ts";
import { recordRun } from "../../runs/record-run.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import { type RunRecord, shortId } from "../../runs/run-record.ts";
import { appendAudit } from "../../store/audit.ts";
import type { Store } from "../../store/store.ts";
import { enqueue } from "../enqueue.ts";
import type { Jobs } from "../jobs.ts";
import { newJob, payloadOf } from "../payloads.ts";
import type { JobView } from "../shapes.ts";
import type { Done, Task } from "../task.ts";
import { closedWith } from "./collect.ts";
import { loadPlan, type SessionPlan } from "./plan.ts";

export const APPLY_FIX = "apply fix";

interface Patched {
  session: Awaited<ReturnType<typeof showSession>>;
  /** The run that the session began with. */
  first: RunRecord;
  plan: SessionPlan;
  state: WorkingState;
  /** The person's files with the fixes in them. */
  tree: string;
}

interface Applied {
  id: string;
  files: string[];
  /** Of the files as they are afterwards. */
  run: RunRecord;
}

const notApplied = (code: string, problem: string): Refusal =>
  new Refusal(code, { problem: `${problem} Nothing was written.`, remedy: "Run the tests, and start a new fix." });

/** The checks that need no test run. */
async function patchWorkingTree(cwd: string, store: Store, idPart: string): Promise<Patched> {
  const session = await showSession(store, idPart);
  const { changes, plan } = await closedWith(store, session.id);
  if (changes.length === 0) throw notApplied("SESSION_STATE", `Session ${shortId(session.id)} fixed nothing.`);
  const [state, { record: first }] = await Promise.all([openProject(cwd), loadRun(store, session.run)]);
  await requireItsBranch(state.repo, first, state.head);
  let { tree } = state;
  for (const { patch } of changes) {
    const patched = await withPatch(state.repo, tree, await store.blobs.get(patch));
    if (!patched) throw notApplied("FIX_CONFLICT", "The lines that this fix changes are no longer as it found them.");
    tree = patched;
  }
  return { session, first, state, tree, plan: await loadPlan({ store }, plan) };
}

/** Takes a queued session's fixes into the person's files, under the checks of `fix`. It spends nothing. */
export async function applySession(from: Invocation, store: Store, idPart: string, by: string): Promise<Applied> {
  const { session, first, plan, state, tree } = await patchWorkingTree(from.cwd, store, idPart);
  const { repo, head } = state;
  const opened = await openJudging(from, state, await termsOfFix(state, first));
  await requireConsent(repo, opened.context.sandbox, from);
  const context = underTrial(opened.context, plan.needs);
  const startedAt = new Date();
  const before = await judge(context, state.tree);
  const changes = await diffTrees(repo, state.tree, tree);
  if (before.verdict === "breach") {
    throw new Refusal("FIX_REFUSED", {
      problem: `The contract is breached in your files, so nothing was written. ${before.findings[0]?.message}`,
      remedy: "Take that change back or commit it, then apply the fix again.",
    });
  }
  if (changes.length > 0) {
    const fixed = plan.issues.filter(({ number }) => session.issues[number - 1]?.outcome === "fixed");
    const mended = fixed.flatMap((issue) => issue.targets);
    const targets = unmet(mended, testsOf(before.runs));
    if (targets.length === 0) throw notApplied("FIX_REFUSED", "Its tests pass in your files without it.");
    const sessionJudge = new SessionJudge(await startingContext(state, context));
    sessionJudge.disregard(plan.flaky);
    const [objection] = (await sessionJudge.assess({ ...before, findings: [] }, changes, targets)).objections;
    if (objection)
      throw notApplied("FIX_REFUSED", `The judge refused this fix on your files as they are now. ${objection}`);
    const delivery = await deliver(repo, state.tree, tree);
    if (!delivery.applied) throw notApplied("FIX_CONFLICT", `You changed ${listSome(delivery.conflicts)} meanwhile.`);
  }
  const files = changes.map(({ path }) => path);
  await appendAudit(store, { actor: by, action: APPLY_FIX, subject: session.id, reason: listSome(files) || null });
  if (files.length === 0)
    return {
      id: session.id,
      files,
      run: await recordRun(store, { context, judgement: before, head, source: "fix", startedAt }),
    };
  const after = await openJudging(from, "working", "session");
  const { record } = await judgeWorkingTree(
    { ...after, context: underTrial(after.context, plan.needs) },
    { source: "fix" },
  );
  return { id: session.id, files, run: record };
}

/** What can be told without a test run is refused at once. Asking twice gives the same job. */
export async function enqueueApply(jobs: Jobs, idPart: string, by: string): Promise<JobView> {
  const { root } = jobs.repo;
  const { id } = (await patchWorkingTree(root, jobs.store, idPart)).session;
  const fields = { title: `Apply session ${shortId(id)} to the working tree`, session_id: id, open_key: `apply ${id}` };
  return enqueue(jobs, newJob("apply", { root }, fields), by);
}

export async function applyJob({ from, store, job, inTurn }: Task): Promise<Done> {
  const asked = { ...from, cwd: payloadOf<"apply">(job).root };
  const { run, files } = await inTurn(() => applySession(asked, store, job.session_id ?? "", job.requested_by));
  return { run_id: run.id, result: { files } };
}
