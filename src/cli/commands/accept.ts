import { plural } from "../../base/text.ts";
import { asReviewer } from "../../members/access.ts";
import { acceptRun } from "../../runs/accept.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { shortId } from "../../runs/run-record.ts";
import type { Why } from "../execute.ts";
import type { CommandOutcome } from "../outcome.ts";

export async function acceptCommand(from: Invocation, id: string, { reason }: Why): Promise<CommandOutcome> {
  const { id: run, patchDigest, findings } = await acceptRun(await asReviewer(from), id, reason);
  return {
    json: { run, patchDigest, findings },
    text: () =>
      `Accepted ${plural(findings.length, "finding")} of run ${shortId(run)}. Any further change to the source is judged anew.`,
  };
}
