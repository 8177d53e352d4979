import { Refusal } from "../base/refusal.ts";
import type { FixTerms } from "../fix/lifecycle/plan.ts";
import { isOfOtherBranch } from "../fix/lifecycle/reproduce.ts";
import { readHead } from "../repo/repo.ts";
import { loadRun } from "../runs/history.ts";
import { termsOfFix } from "../runs/judging/weakened.ts";
import { type RunRecord, shortId } from "../runs/run-record.ts";
import { appendAudit, DISMISS } from "../store/audit.ts";
import { changeFamily } from "../store/job-families.ts";
import {
  dismissParkedJob,
  findJob,
  insertJob,
  latestJob,
  type NewJob,
  openFixOfRun,
  reopenJob,
} from "../store/jobs.ts";
import { hasOtherFiring } from "../store/schedule-marks.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import { newId, type Store } from "../store/store.ts";
import { holdSources } from "./held-sources.ts";
import type { Jobs } from "./jobs.ts";
import { newJob, type Payloads, payloadOf, type RunScope, type WantedSource } from "./payloads.ts";
import type { JobView } from "./shapes.ts";
import { captureWorkingTree, localSource, requireBranchName } from "./source.ts";
import { jobView } from "./views.ts";

interface JobRequest {
  /** The person who asks. */
  by: string;
  /** Without one, a laptop takes its working tree, and a team the default branch. */
  branch?: string;
}

/** The row is what counts: a job that the queue did not take is offered again by the workers. */
export async function offer({ queue }: Jobs, ids: readonly string[]): Promise<void> {
  await queue.offer(ids).catch(() => {});
}

export async function enqueue(jobs: Jobs, job: NewJob, by: string): Promise<JobView> {
  const row = await insertJob(jobs.store, job, by);
  await holdSources(jobs);
  await offer(jobs, [row.id]);
  return jobView(row);
}

async function branchSource(jobs: Jobs, branch: string | undefined): Promise<WantedSource> {
  if (branch !== undefined) await requireBranchName(jobs.repo, branch);
  return { branch: branch ?? null };
}

const isCheckout = ({ isTeam }: Jobs, branch: string | undefined): boolean => branch === undefined && !isTeam;

const nameOf = (source: WantedSource): string =>
  "commit" in source && source.origin === "working-tree" ? "the working tree" : (source.branch ?? "the default branch");

export async function enqueueRun(jobs: Jobs, { by, branch, suite }: JobRequest & { suite?: string }): Promise<JobView> {
  const source = await (isCheckout(jobs, branch)
    ? captureWorkingTree(jobs, () => "in-force")
    : branchSource(jobs, branch));
  const title = `Run ${suite ?? "every suite"} on ${nameOf(source)}`;
  return enqueue(jobs, newJob("run", { source, suite, args: [], autofix: false }, { title }), by);
}

/** The job's id is the session's. */
export function fixJob(payload: Payloads["fix"]): NewJob {
  const id = newId();
  const title = `Fix ${payload.run ? `run ${shortId(payload.run)} on ` : ""}${nameOf(payload.source)}`;
  return newJob("fix", payload, { id, session_id: id, run_id: payload.run ?? null, title });
}

/** What the job that made a run was asked for, if it ran a branch. */
async function scopeOfRun({ store }: Jobs, runId: string): Promise<RunScope | null> {
  const maker = await latestJob(store, { run_id: runId, kind: "run" });
  if (!maker) return null;
  const { source, suite, args } = payloadOf<"run">(maker);
  return "commit" in source ? null : { suite, args };
}

interface FixJobRequest extends JobRequest, FixTerms {
  /** Take this clone's files as they are, in a team too. */
  workingTree?: boolean;
}

/** The branch of a run, unless the person's own files are what it is about. */
async function placeOfRun(jobs: Jobs, run: RunRecord, workingTree: boolean): Promise<WantedSource | null> {
  const { repo, isTeam } = jobs;
  if (!workingTree && (isTeam || (await scopeOfRun(jobs, run.id)))) return branchSource(jobs, run.branch ?? undefined);
  if (run.branch === null || !(await isOfOtherBranch(repo, run, await readHead(repo)))) return null;
  // What was run in a working tree may not have been pushed.
  const local = run.source !== "import" && run.coverage?.worktree !== null && (await localSource(jobs, run.branch));
  return local || branchSource(jobs, run.branch);
}

async function sourceOfFix(
  jobs: Jobs,
  run: RunRecord | null,
  { branch, workingTree = false }: FixJobRequest,
): Promise<WantedSource> {
  if (branch !== undefined) return branchSource(jobs, branch);
  const place = run && (await placeOfRun(jobs, run, workingTree));
  if (place) return place;
  return workingTree || !jobs.isTeam ? captureWorkingTree(jobs, (state) => termsOfFix(state, run)) : { branch: null };
}

/** A run is fixed where it was made. While a session works on it, asking again gives that session. */
export async function enqueueFix(jobs: Jobs, request: FixJobRequest): Promise<JobView> {
  const { by, branch, workingTree: _, ...terms } = request;
  const run = terms.run === undefined ? null : (await loadRun(jobs.store, terms.run)).record;
  const open = run && branch === undefined && (await openFixOfRun(jobs.store, run.id));
  if (open) return jobView(open);
  const scope = run && (await scopeOfRun(jobs, run.id));
  const job = fixJob({ ...terms, run: run?.id, source: await sourceOfFix(jobs, run, request), args: [], ...scope });
  return enqueue(jobs, { ...job, open_key: run && `fix ${run.id} ${branch ?? ""}` }, by);
}

interface HealJobRequest extends JobRequest {
  step: "propose" | "verify";
  /** The whole id. */
  campaign: string;
}

/** Without a branch, a laptop works on the person's own checkout. Asking twice gives the same job. */
export async function enqueueHeal(jobs: Jobs, { by, branch, step, campaign }: HealJobRequest): Promise<JobView> {
  const source = isCheckout(jobs, branch) ? null : await branchSource(jobs, branch);
  const title = `${step === "propose" ? "Propose" : "Verify"} heal ${shortId(campaign)}`;
  return enqueue(jobs, newJob(step, { source }, { title, campaign_id: campaign, open_key: `${step} ${campaign}` }), by);
}

export function underWay(schedule: string): Refusal {
  return new Refusal("SCHEDULE_RUNNING", {
    problem: `"${schedule}" is under way, and never overlaps itself.`,
    remedy: "Wait for it to end. `fairgreen jobs` shows how far it is.",
  });
}

function requireParked({ id, state }: JobRow, verb: string): void {
  if (state === "parked") return;
  throw new Refusal("JOB_STATE", {
    problem: `Job ${shortId(id)} is ${state}.`,
    remedy: `Only a parked job can be ${verb}.`,
  });
}

/** A session that had ended without this job is closed again after it. */
export async function retryJob(jobs: Jobs, id: string, by: string): Promise<JobView> {
  const { family_id, kind, schedule, id: whole } = await findJob(jobs.store, id);
  const released = await changeFamily(jobs.store, family_id, async (locked) => {
    requireParked(await findJob(locked, whole), "tried again");
    if (schedule && (await hasOtherFiring(locked, schedule, family_id))) throw underWay(schedule);
    await reopenJob(locked, { id: whole, family_id, kind });
    await appendAudit(locked, { actor: by, action: "retry job", subject: whole, reason: null });
  });
  await offer(jobs, released);
  return jobView(await findJob(jobs.store, whole));
}

/** It keeps its reason, and never runs again. */
export async function dismissJob(store: Store, id: string, by: string, reason?: string): Promise<JobView> {
  const { family_id, id: whole } = await findJob(store, id);
  await changeFamily(store, family_id, async (locked) => {
    requireParked(await findJob(locked, whole), "dismissed");
    await dismissParkedJob(locked, whole);
    await appendAudit(locked, { actor: by, action: DISMISS.job, subject: whole, reason: reason?.trim() || null });
  });
  return jobView(await findJob(store, whole));
}
