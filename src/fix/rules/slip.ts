// Tests often cannot choose among corrections. The project's history can, where one token is all that has changed.

import { inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type Change, diffTrees, readBlobs } from "../../repo/trees.ts";
import { isSource, recentCommits } from "../cause/last-green.ts";
import type { TracedFailures } from "../coverage/executed-lines.ts";
import { isOneOfMany } from "./chance.ts";
import { type Correction, correctedText, correctedTree } from "./corrections.ts";
import { isUnsettled } from "./doubts.ts";
import type { Survivor } from "./search.ts";
import { passesWith } from "./trials.ts";

/** Prose, and the settings of forges and editors. */
const NO_CODE = /\.(md|rst)$|^\.(github|claude|codex|cursor|gemini|vscode)\//;

/** A correction that passes, and makes all the source what it was at `commit`. */
export interface Slip {
  survivor: Survivor;
  commit: string;
}

/** The newest commit whose source is not this tree's, and the way back to it. */
async function sourceBefore(
  { repo, contract }: JudgeContext,
  tree: string,
): Promise<{ commit: string; changes: Change[] } | null> {
  for (const { hash } of await recentCommits(repo)) {
    const all = await diffTrees(repo, tree, `${hash}^{tree}`);
    const changes = all.filter((change) => isSource(contract, change) && !NO_CODE.test(change.path));
    if (changes.length > 0) return { commit: hash, changes };
  }
  return null;
}

/**
 * Null if anything else has changed too, since that may rest on the new token. What a person added was wanted, so to
 * drop it again is no slip's mending.
 */
export async function findSlip(
  context: JudgeContext,
  traced: TracedFailures,
  corrections: Correction[],
): Promise<Slip | null> {
  const { failing } = traced;
  const before = await sourceBefore(context, failing.tree);
  const [change, another] = before?.changes ?? [];
  if (!before || !change?.after || another) return null;
  const [old] = await readBlobs(context.repo, [change.after.blob]);
  const text = old?.toString();
  const correction = corrections.find((one) => one.at.file === change.path && correctedText(one) === text);
  if (!correction || correction.rule.startsWith("extra-")) return null;
  const runs = await inCleanRoom(
    context,
    failing.tree,
    (room) => passesWith(context, room, correction, failing),
    "fixer",
  );
  if (!runs) return null;
  const survivor = { correction, runs, tree: await correctedTree(context.repo, failing.tree, correction) };
  // A new constant or name may be a case that was meant to stand beside the old one.
  if (isOneOfMany(correction) && (await isUnsettled(context, traced, survivor))) return null;
  return { survivor, commit: before.commit };
}
