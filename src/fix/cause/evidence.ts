import { clip } from "../../base/text.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import type { FixTask } from "../fixer.ts";
import { gatherClues } from "./clues.ts";
import { type Culprit, findCulprit } from "./last-green.ts";
import { rankSuspects } from "./rank.ts";
import { showSuspects, showTests } from "./show-code.ts";

const MAX_PATCH_LENGTH = 8000;

/** What is known of an issue's cause before a model is paid to look. */
export interface CauseEvidence {
  text: string;
  culprit: Culprit | null;
}

function culpritName({ commit }: Culprit): string {
  return commit ? `commit ${commit.hash} (${commit.subject})` : "the uncommitted changes";
}

function culpritText(culprit: Culprit): string {
  const warning = "Somebody wanted this change. Keep what it set out to do, and do not simply revert it.";
  return `The tests passed until ${culpritName(culprit)}. ${warning}\n${clip(culprit.patch, MAX_PATCH_LENGTH)}`;
}

async function gatherEvidence(task: FixTask): Promise<CauseEvidence> {
  task.context.progress("finding the lines that the failing tests execute");
  const clues = await gatherClues(task);
  const scrub = scrubberOf(task.context);
  const code = [...showTests(clues.tests, scrub), ...showSuspects(rankSuspects(clues), clues, scrub)];
  const culprit = await findCulprit(task);
  if (culprit) task.emit({ type: "note", text: `The tests passed until ${culpritName(culprit)}.` });
  return { text: [...code, culprit && culpritText(culprit)].filter(Boolean).join("\n\n"), culprit };
}

/** Gathers an issue's evidence once for each tree, so that its samples all start from the same. */
export function evidenceFinder(): (task: FixTask) => Promise<CauseEvidence> {
  const known = new Map<string, CauseEvidence>();
  return async (task) => {
    const key = `${task.issue.id} ${task.tree}`;
    const evidence = known.get(key) ?? (await gatherEvidence(task));
    known.set(key, evidence);
    return evidence;
  };
}
