import { scrubbedJson } from "../../base/secrets.ts";
import { decodeText, digestOf } from "../../base/text.ts";
import { areRelated, type Issue, isOpen } from "../../fix/issues.ts";
import { type FixJudging, type FixTerms, nameFixers, startingContext } from "../../fix/lifecycle/plan.ts";
import { startSession } from "../../fix/lifecycle/start.ts";
import type { Agenda } from "../../fix/session.ts";
import { recordText } from "../../fix/stored-record.ts";
import type { TrialContext, TrialNeeds } from "../../judge/context.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { replay } from "../../judge/replay.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { downloadsAsItBuilds } from "../../judge/trial/downloads.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { requireConsent } from "../../runs/consent.ts";
import { loadRun } from "../../runs/history.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { shortId } from "../../runs/run-record.ts";
import type { NewJob } from "../../store/jobs.ts";
import { clusterFailures } from "../../triage/clusters.ts";
import { withOwnDownloads } from "../../triage/needs/first-run.ts";
import { isTwin, openOwnJudging } from "../judging.ts";
import { type JobSource, newJob, payloadOf, type RunScope, upgradeSource } from "../payloads.ts";
import { resolveSource } from "../source.ts";
import type { Done, Task } from "../task.ts";

/** What every job of a queued session starts from. */
export interface SessionPlan extends Agenda {
  source: JobSource;
  terms: FixTerms & RunScope;
  fixers: string;
  start: Judgement;
  /** Plans that were stored before the policy for trial code have none. */
  needs?: TrialNeeds;
  /** The branch for each issue's cause, by its number. It is the same in every session. */
  branches: Record<number, string>;
}

export async function loadPlan({ store }: Pick<Task, "store">, blob: string): Promise<SessionPlan> {
  const plan = JSON.parse(decodeText(await store.blobs.get(blob))) as SessionPlan;
  return { ...plan, source: upgradeSource(plan.source, "fix") };
}

/** The context in which a later job of the session tries and judges patches. */
export async function plannedContext(
  task: Task,
  { state, context }: Judging,
  plan: SessionPlan,
): Promise<TrialContext> {
  await requireConsent(task.repo, context.sandbox, task.from);
  const planned = await startingContext(state, underTrial(context, plan.needs));
  return task.isTeam && planned.contract.suites.some(downloadsAsItBuilds)
    ? task.inTurn(() => withOwnDownloads(planned, state.tree))
    : planned;
}

function branchFor({ context }: FixJudging, source: JobSource, { targets, record }: Issue): string {
  const cause = clusterFailures(targets, context.contract)[0]?.signature ?? record.id;
  return `fairgreen/fix-${digestOf([source.branch, cause]).slice(0, 10)}`;
}

/** Related issues share a lane, so that the later can see whether the earlier's patch has fixed it too. */
function issueJobs(id: string, plan: string, open: Issue[], width: number): NewJob[] {
  const lanes = new Map<Issue, string>();
  return open.map((issue) => {
    const { number, record } = issue;
    const lane = [...lanes].find(([earlier]) => areRelated(issue, earlier))?.[1] ?? `${number}`;
    lanes.set(issue, lane);
    return newJob("issue", { plan, number }, { title: `Fix: ${record.title}`, session_id: id, lane, width });
  });
}

/** Runs the tests and sorts the failures. Each issue then becomes a job, and one more job gathers their patches. */
export async function planJob(task: Task): Promise<Done> {
  const { job, store } = task;
  const { source: wanted, ...terms } = payloadOf<"fix">(job);
  const source = await resolveSource(task, wanted, task.log);
  const opened = await openOwnJudging(task, source, terms);
  const { context: whole, state, twins } = opened;
  const suites = whole.contract.suites.filter(({ name }) => !isTwin(opened, name));
  const context = underTrial(whole.under({ ...whole.contract, suites }));
  const earlier = terms.run === undefined ? null : await loadRun(store, terms.run);
  const judging: FixJudging = { state, context, store, earlier, fixers: nameFixers(context, terms.fixer) };
  const { from, repo, inTurn } = task;
  const started = await startSession(judging, { id: job.id, terms, from, repo, inTurn, say: () => {} });
  const { start, context: fitted, ...agenda } = started.plan;
  const needsTwins = twins.length > 0 && agenda.issues.some(isOpen);
  const twinRuns = needsTwins
    ? (await task.inTurn(() => replay(fitted.under(whole.contract), state.tree, twins))).runs
    : [];
  const runs = [...start.judgement.runs, ...twinRuns].map((run) => ({ ...run, output: "", files: undefined }));
  const plan: SessionPlan = {
    ...scrubbedJson({ ...agenda, start: { ...start.judgement, findings: [], runs } }, scrubberOf(fitted)),
    needs: { ignored: fitted.trial.ignored, downloads: fitted.trial.downloads },
    source,
    terms,
    fixers: judging.fixers,
    branches: Object.fromEntries(agenda.issues.map((issue) => [issue.number, branchFor(judging, source, issue)])),
  };
  const record = {
    ...started.record,
    issues: plan.issues.map((issue) => issue.record),
    queued: { requestedBy: job.requested_by, schedule: job.schedule, base: source.branch, branch: null },
  };
  const planBlob = await store.blobs.put(JSON.stringify(plan));
  const recordBlob = await store.blobs.put(recordText(record));
  const { maxParallelWorkers } = context.contract.config.agent.fix;
  return {
    run_id: start.record.id,
    effects: (locked) => started.begin(locked, plan.issues, recordBlob),
    followUps: [
      ...issueJobs(job.id, planBlob, plan.issues.filter(isOpen), maxParallelWorkers),
      newJob("close", { plan: planBlob }, { title: `Close session ${shortId(job.id)}`, session_id: job.id }),
    ],
  };
}
