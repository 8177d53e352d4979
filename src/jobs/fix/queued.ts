import { isOutside } from "../../fix/fixers.ts";
import type { FixRequest, FixResult } from "../../fix/lifecycle/fix.ts";
import type { FixTerms } from "../../fix/lifecycle/plan.ts";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { currentPerson } from "../../repo/repo.ts";
import { requireConsent } from "../../runs/consent.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { readConfig } from "../../runs/project.ts";
import { shortId } from "../../runs/run-record.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { readEvents } from "../../store/session-watch.ts";
import { hasLiveWorker } from "../../store/workers.ts";
import { enqueueFix } from "../enqueue.ts";
import { type Jobs, withJobs } from "../jobs.ts";
import type { JobView } from "../shapes.ts";
import { awaitFamily, NO_WORKER, requireNotParked } from "../wait.ts";
import { type Collected, collectSession } from "./collect.ts";

const EVENTS_PER_READ = 500;

async function enqueue(jobs: Jobs, from: Invocation, terms: FixTerms): Promise<JobView> {
  // The worker is on this machine, and has no one to ask.
  if (from.confirm && !jobs.isTeam) await requireConsent(jobs.repo, await probeSandbox(), from);
  return enqueueFix(jobs, { ...terms, by: await currentPerson(jobs.repo), workingTree: true });
}

/** `fix --queue`. */
export function queueFix(from: Invocation, terms: FixTerms): Promise<JobView> {
  return withJobs(from.cwd, async (jobs) => {
    const job = await enqueue(jobs, from, terms);
    if (!(await hasLiveWorker(jobs.store))) from.say(NO_WORKER);
    return job;
  });
}

function follower({ store }: Jobs, id: string, onEvent: FixRequest["onEvent"]): () => Promise<void> {
  let after = 0;
  return async function follow(): Promise<void> {
    const rows = await readEvents(store, id, { after, limit: EVENTS_PER_READ });
    if (rows.length === 0) return;
    const { committedUsd: spentUsd, budgetUsd } = await showSession(store, id);
    for (const { event } of rows) onEvent?.(JSON.parse(event), { spentUsd, budgetUsd });
    after = rows.at(-1)?.position ?? after;
    if (rows.length === EVENTS_PER_READ) await follow();
  };
}

/** `fix --queue --wait`. */
export function queueFixAndWait(from: Invocation, { onEvent, ...terms }: FixRequest): Promise<FixResult & Collected> {
  const fixAndWait = async (jobs: Jobs): Promise<FixResult & Collected> => {
    const { id } = await enqueue(jobs, from, terms);
    from.say(
      `Queued session ${shortId(id)}. Ctrl-C ends only the wait; \`fairgreen sessions stop ${shortId(id)}\` stops it.`,
    );
    requireNotParked(await awaitFamily(jobs, from, id, follower(jobs, id, onEvent)));
    const collected = await collectSession(jobs, id);
    const hasModel = isOutside(terms.fixer) || readConfig(jobs.repo).agent.model !== undefined;
    return { ...collected, hasModel, finalRun: (await loadRun(jobs.store, collected.session.finalRun)).record };
  };
  return withJobs(from.cwd, fixAndWait, { worksAlone: true });
}
