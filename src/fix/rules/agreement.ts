import { unique } from "../../base/lists.ts";
import { digestOf } from "../../base/text.ts";
import { CleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Replays } from "../../judge/probes/narrowness/call-recorder.ts";
import { dimensionsOf, editsOf } from "../../judge/probes/narrowness/neighbours.ts";
import type { InputEdit, RecordedCall } from "../../judge/probes/narrowness/protocol.ts";
import { pick } from "../../judge/probes/seeded.ts";
import type { Failing } from "../coverage/executed-lines.ts";
import { callsOf, functionOf, gistOf, recorderFor } from "./calls.ts";
import type { Survivor } from "./search.ts";

const MAX_CALLS = 12;
/** Of each kind, for one call. */
const MAX_EDITS = 30;
/** Agreement on fewer inputs may be chance. */
const MIN_COMPARED = 12;

/** Two corrections often differ only at an edge or a tie, which the narrowness probe keeps away from. */
function edgesOf({ leaves, lists }: RecordedCall): InputEdit[] {
  const values = unique(leaves.map(({ value }) => value));
  const edits = values.flatMap((from, index) => {
    const fellows = values.slice(index + 1, index + 2).filter((other) => typeof other === typeof from);
    const near =
      typeof from === "number"
        ? [0, 1, from + 1, from - 1, -from]
        : ["", from.slice(1), from.slice(0, -1), [...from].reverse().join(""), from + from, from.toUpperCase()];
    return unique([...near, ...fellows]).flatMap((to) => (to === from ? [] : { from, to }));
  });
  return [
    ...lists.flatMap(({ path, length }) => (length > 0 ? [0, 1, 2].map((to) => ({ path, length: to })) : [])),
    ...edits,
  ];
}

const isNegative = (value: string | number): boolean => typeof value === "number" && value < 0;

/** By call, the edits that make its nearby inputs. */
export function editsFor(calls: RecordedCall[], seed: string): Record<string, InputEdit[]> {
  // Where no test gives a negative number, the function is not taken to be meant for one.
  const isSigned = calls.some(({ leaves }) => leaves.some(({ value }) => isNegative(value)));
  const isInDomain = (edit: InputEdit): boolean => isSigned || !("to" in edit && isNegative(edit.to));
  return Object.fromEntries(
    pick(calls, MAX_CALLS, seed).map((call) => [
      call.key,
      [edgesOf(call), editsOf(dimensionsOf(call, seed))].flatMap((all) =>
        pick(all.filter(isInDomain), MAX_EDITS, seed),
      ),
    ]),
  );
}

const hasFailed = (answer: string | null | undefined): boolean => !answer || answer.startsWith("throws ");

/**
 * On how many inputs two survivors answer alike. Null if they differ on one, or one of them could not be asked. With
 * `mayFail`, it is no difference if only the second crashes or loops.
 */
export function countAgreed(one: Replays, other: Replays, mayFail = false): number | null {
  const agreed = new Set<string>();
  for (const key of unique([...one.keys(), ...other.keys()])) {
    const [ours, theirs] = [one.get(key), other.get(key)];
    if (typeof ours !== "object" || typeof theirs !== "object") {
      if (ours === theirs) continue;
      return null;
    }
    for (const [index, { input, answer }] of ours.entries()) {
      const their = theirs[index]?.answer;
      if (mayFail && hasFailed(their) && !hasFailed(answer)) continue;
      if (gistOf(answer) !== gistOf(their)) return null;
      if (!hasFailed(answer)) agreed.add(input);
    }
  }
  return agreed.size;
}

/** A survivor that stands for all, and on how many inputs the others were seen to answer as it does. */
export interface Agreement {
  survivor: Survivor;
  inputs: number;
}

/**
 * The first survivor that answers as each other does, on all inputs near the tests' own on which that one answers at
 * all. Whichever of them is right, this one then is too. Null if there is none, or if that could not be seen.
 */
export async function agreementOf(
  context: JudgeContext,
  failing: Failing,
  survivors: Survivor[],
): Promise<Agreement | null> {
  const [site] = survivors.map(functionOf);
  const places = unique(survivors.map((survivor) => `${functionOf(survivor)} ${survivor.correction.at.file}`));
  if (!site || places.length > 1) return null;
  // Where code throws on purpose, an error may be the right answer.
  const mayFail = !/\b(throw|raise|assert)\b/.test(survivors[0]?.correction.at.statement.file.text ?? "");
  const seed = digestOf(failing.tree);
  const room = new CleanRoom(context, "fixer");
  let edits: Record<string, InputEdit[]> | undefined;
  let best: (Agreement & { replays: Replays }) | null = null;
  try {
    for (const survivor of survivors) {
      const recorder = await recorderFor(context, room, survivor, { from: failing.tree, tests: failing.targets });
      if (!recorder) return null;
      edits ??= editsFor(await callsOf(recorder, survivor), seed);
      const replays = await recorder.replay("after", edits);
      best ??= { survivor, replays, inputs: Number.POSITIVE_INFINITY };
      const kept = countAgreed(best.replays, replays, mayFail);
      const inputs = Math.min(best.inputs, kept ?? countAgreed(replays, best.replays, mayFail) ?? 0);
      if (inputs < MIN_COMPARED) return null;
      best = { ...(kept === null ? { survivor, replays } : best), inputs };
    }
    return best;
  } finally {
    room.close();
  }
}
