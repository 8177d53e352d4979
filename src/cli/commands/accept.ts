import type { Invocation } from "../../app/invocation.ts";
import { asReviewer } from "../../app/members/access.ts";
import { acceptRun } from "../../app/runs/accept.ts";
import { shortId } from "../../app/runs/run-record.ts";
import { plural } from "../../base/text.ts";
import type { Outcome } from "../outcome.ts";

export async function acceptCommand(from: Invocation, id: string, reason: string | undefined): Promise<Outcome> {
  const { id: run, patchDigest, findings } = await acceptRun(await asReviewer(from), id, reason);
  return {
    json: { run, patchDigest, findings },
    text: () =>
      `Accepted ${plural(findings.length, "finding")} of run ${shortId(run)}. Any further change to the source is judged anew.`,
  };
}
