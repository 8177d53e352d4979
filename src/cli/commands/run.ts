import type { Invocation } from "../../app/invocation.ts";
import { textReport } from "../../app/reports/text.ts";
import { run } from "../../app/run.ts";
import type { RunRecord } from "../../app/run-record.ts";
import { Refusal } from "../../base/refusal.ts";
import { EXIT, type Outcome, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

interface RunOptions {
  suite?: string;
  deep?: boolean;
  base?: string;
  allowed: string[];
}

async function judged(from: Invocation, { base, ...options }: RunOptions): Promise<RunRecord> {
  if (base !== undefined) {
    return (await import("../../app/pull-request/run-branch.ts")).runBranch(from, { base, ...options });
  }
  if (options.allowed.length === 0) return run(from, options);
  throw new Refusal("USAGE", {
    problem: "--allow-contract allows a branch's changes, and so needs --base.",
    remedy: "Add the branch that it is to be merged into, as in `--base origin/main`.",
  });
}

export async function runCommand(from: Invocation, options: RunOptions): Promise<Outcome> {
  const record = await judged(from, options);
  return { exit: VERDICT_EXIT[record.verdict], json: record, text: () => textReport(record, { paint, whole: false }) };
}

export async function githubActionCommand(from: Invocation): Promise<Outcome> {
  const { verdict, log } = await (await import("../../app/pull-request/github/action.ts")).runAction(from);
  return { exit: verdict === "refused" ? EXIT.refused : VERDICT_EXIT[verdict], json: { verdict }, text: () => log };
}
