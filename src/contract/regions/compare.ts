import { listSome } from "../../base/lists.ts";
import type { Repo } from "../../repo/repo.ts";
import { type Change, type Entry, type TextChange, writeBlob } from "../../repo/trees.ts";
import { breach, type Finding, FROZEN_RULE } from "../findings.ts";

/** Null if the regions are intact. `restored` is the file with them put back, and with the edits around them. */
export async function brokenRegions(
  repo: Repo,
  { after }: Change,
  text: TextChange,
): Promise<{ finding: Finding; restored?: Entry } | null> {
  const { restoreRegions } = await import("./restore.ts");
  const { offences, restored } = restoreRegions(text.path, text.before ?? "", text.after);
  const [first] = offences;
  if (!first) return null;
  const names = listSome(offences.filter(({ how }) => how === first.how).map(({ key }) => key));
  const deed = first.how === "added" ? "is new, and would change what the frozen tests do" : `was ${first.how}`;
  return {
    finding: {
      ...breach("frozen-file", text.path, `${names} in ${text.path} ${deed}: ${FROZEN_RULE}.`),
      line: first.line,
    },
    restored: after && restored !== null ? { mode: after.mode, blob: await writeBlob(repo, restored) } : undefined,
  };
}
