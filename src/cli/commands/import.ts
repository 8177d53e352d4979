import { importReports, type Tested } from "../../import/import.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { textReport } from "../../runs/reports/text.ts";
import { shortId } from "../../runs/run-record.ts";
import { type CommandOutcome, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

export async function importCommand(from: Invocation, reports: string[], tested: Tested): Promise<CommandOutcome> {
  const record = await importReports(from, { reports, ...tested });
  const next = record.verdict === "red" ? `\nTo reproduce and fix these here: fairgreen fix ${shortId(record.id)}` : "";
  return {
    exit: VERDICT_EXIT[record.verdict],
    json: record,
    text: () => `${textReport(record, { paint, whole: false })}${next}`,
  };
}
