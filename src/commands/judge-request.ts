import { Refusal } from "../base/refusal.ts";
import type { Invocation } from "../runs/invocation.ts";
import { run } from "../runs/run.ts";
import type { RunRecord } from "../runs/run-record.ts";

export interface JudgeRequest {
  suite?: string;
  deep?: boolean;
  secondReader?: boolean;
  base?: string;
  allowed: readonly string[];
}

/** Judges the working tree: against its own contract, or as a branch against `base`. */
export async function judgeRequest(
  from: Invocation,
  { base, secondReader, ...rest }: JudgeRequest,
): Promise<RunRecord> {
  const read = secondReader ? (await import("../fix/reader/on-request.ts")).secondReading(from) : undefined;
  const options = { ...rest, read };
  if (base !== undefined) return (await import("../pull-request/run-branch.ts")).runBranch(from, { base, ...options });
  if (options.allowed.length === 0) return run(from, options);
  throw new Refusal("USAGE", {
    problem: "--allow-contract allows a branch's changes, and so needs --base.",
    remedy: "Add the branch that it is to be merged into, as in `--base origin/main`.",
  });
}
