import type { Invocation } from "../../app/invocation.ts";
import { textReport } from "../../app/reports/text.ts";
import { run } from "../../app/run.ts";
import { type Outcome, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

export async function runCommand(from: Invocation, options: { suite?: string; deep?: boolean }): Promise<Outcome> {
  const record = await run(from, options);
  return { exit: VERDICT_EXIT[record.verdict], json: record, text: () => textReport(record, { paint, whole: false }) };
}
