import { guard } from "../../commands/guard/guard.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { textReport } from "../../runs/reports/text.ts";
import { wantsJson } from "../execute.ts";
import { type CommandOutcome, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

export async function guardCommand(from: Invocation, argv: string[], { judgeOnly = false }): Promise<CommandOutcome> {
  const { record, commandExit, readOnly } = await guard(from, { argv, judgeOnly, quiet: wantsJson });
  const ending = commandExit === null ? "was ended by a signal" : `exited with ${commandExit}`;
  return {
    exit: VERDICT_EXIT[record.verdict],
    json: { ...record, commandExit, readOnly },
    text: () => `\n${argv[0]} ${ending}.\n\n${textReport(record, { paint, whole: false })}`,
  };
}
