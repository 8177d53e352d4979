import { plural } from "../../base/text.ts";
import type { IssueRecord, SessionRecord } from "../../fix/session-record.ts";
import { patchBetween } from "../../repo/trees.ts";
import { readConfig } from "../../runs/project.ts";
import { type RunRecord, shortId } from "../../runs/run-record.ts";
import { noteDelivery } from "../../store/deliveries.ts";
import type { NewJob } from "../../store/jobs.ts";
import type { Store } from "../../store/store.ts";
import { putOnBranch, putOnBranchIfAlone } from "../delivery/branch.ts";
import { publishJobs } from "../delivery/publish.ts";
import { fixDescription, subjectOf } from "../delivery/pull-request-text.ts";
import type { BranchPatch } from "../payloads.ts";
import type { Task } from "../task.ts";
import type { Combination } from "./combine.ts";
import type { SessionPlan } from "./plan.ts";

interface Ended {
  plan: SessionPlan;
  record: SessionRecord;
  /** Of all the patches together. */
  run: RunRecord;
  combination: Combination;
}

export interface HandOver {
  changes: BranchPatch[];
  followUps: NewJob[];
  effects(locked: Store): Promise<void>;
}

function commitMessage(subject: string, { id }: SessionRecord): string {
  return `${subjectOf(subject)}\n\nThe judge replayed the frozen tests on this patch.\n\nFairgreen-Session: ${id}`;
}

/** A person's own work gets one branch with every fix. It may stand on commits that they have not pushed. */
async function asOneBranch(task: Task, { plan, record, combination }: Ended): Promise<HandOver> {
  const fixed = record.issues.filter(({ outcome }) => outcome === "fixed");
  const change = {
    branch: `fairgreen/session-${shortId(record.id)}`,
    patch: await task.store.blobs.put(await patchBetween(task.repo, plan.start.tree, combination.judgement.tree)),
    message: commitMessage(`Fix ${fixed.length === 1 ? fixed[0]?.title : plural(fixed.length, "issue")}`, record),
    date: record.startedAt,
  };
  const branch = await putOnBranchIfAlone(task, plan.source, change);
  if (record.queued) record.queued.branch = branch;
  if (branch) for (const issue of fixed.filter(({ patch }) => patch)) issue.delivery = { branch, url: null };
  return { changes: [change], followUps: [], effects: async () => {} };
}

async function byCause(task: Task, { plan, record, run, combination }: Ended): Promise<HandOver> {
  const { source } = plan;
  const { delivery } = readConfig(task.repo);
  const changes: BranchPatch[] = [];
  const followUps: NewJob[] = [];
  const patches = new Map<string, Buffer>();
  for (const { number, patch, mends } of combination.kept) {
    const issue = record.issues[number - 1] as IssueRecord;
    const title = subjectOf(`Fix ${issue.title}`);
    const change = {
      branch: plan.branches[number] ?? "",
      patch,
      message: commitMessage(title, record),
      date: record.startedAt,
    };
    issue.delivery = { branch: await putOnBranch(task, source, change), url: null };
    changes.push(change);
    patches.set(change.branch, await task.store.blobs.get(patch));
    const failures = plan.issues.flatMap((planned) => (mends.includes(planned.number) ? planned.targets : []));
    const body = fixDescription({ issue, failures, session: record, run, dashboardUrl: delivery.dashboardUrl });
    followUps.push(
      ...publishJobs(delivery, { source, parcel: change, title, body, labels: [] }, { session_id: record.id }),
    );
  }
  const effects = async (locked: Store): Promise<void> => {
    for (const [branch, patch] of patches) await noteDelivery(locked, branch, patch);
  };
  return { changes, followUps, effects };
}

/** Puts a session's fixes on branches, and notes them in its record. */
export function handOver(task: Task, ended: Ended): Promise<HandOver> {
  return ended.plan.source.origin === "working-tree" ? asOneBranch(task, ended) : byCause(task, ended);
}
