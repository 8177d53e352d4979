import { Refusal } from "../base/refusal.ts";
import { publishJob, withdrawJob } from "./delivery/publish.ts";
import { notifyJob } from "./delivery/webhook.ts";
import { applyJob } from "./fix/apply.ts";
import { closeJob } from "./fix/close.ts";
import { issueJob } from "./fix/issue.ts";
import { planJob } from "./fix/plan.ts";
import { proposeJob, verifyJob } from "./heal-jobs.ts";
import { runJob } from "./run-job.ts";
import type { JobKind } from "./shapes.ts";
import type { Done, Task } from "./task.ts";

const HANDLERS: Record<JobKind, (task: Task) => Promise<Done>> = {
  run: runJob,
  fix: planJob,
  issue: issueJob,
  close: closeJob,
  apply: applyJob,
  propose: proposeJob,
  verify: verifyJob,
  publish: publishJob,
  withdraw: withdrawJob,
  notify: notifyJob,
};

export function handle(task: Task): Promise<Done> {
  const handler = HANDLERS[task.job.kind as JobKind];
  if (handler) return handler(task);
  throw new Refusal("JOB_UNKNOWN", {
    problem: `This worker knows no job of the kind "${task.job.kind}".`,
    remedy: "Upgrade every worker, then try the job again.",
  });
}
