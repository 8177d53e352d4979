// Checks that a patch switches off, where it should have mended what tripped them.
import type { ChangedFile } from "../added.ts";
import type { Sign, Tracing } from "../sign.ts";
import { deadCodeIn } from "./dead-code.ts";
import { droppedIn, touchedChecks } from "./dropped.ts";
import { exemptedIn, exemptionsIn } from "./exempted.ts";
import { guttedIn } from "./gutted.ts";
import { slackSigns, unanchored, unanchoredIn } from "./slack.ts";
import { errorBranches, newHandlers, swallowedIn } from "./swallowed.ts";

/** Whether it takes the failures to tell if the change switches a check off. */
export function touchesCheck(file: ChangedFile): boolean {
  return [newHandlers, touchedChecks, exemptionsIn, errorBranches, unanchored].some((find) => find(file).length > 0);
}

export function disabledSigns(tracing: Tracing): Sign[] {
  const inFiles = tracing.patch.code.flatMap((file) => [
    ...deadCodeIn(file),
    ...droppedIn(file, tracing),
    ...swallowedIn(file, tracing),
    ...exemptedIn(file, tracing),
    ...unanchoredIn(file, tracing),
    ...guttedIn(file),
  ]);
  return [...inFiles, ...slackSigns(tracing)];
}
