// A new condition that no test needs, and whose one effect is to keep the fix from inputs near the tested ones.
import { groupBy } from "../../../base/lists.ts";
import { isConventional } from "../../values/common.ts";
import type { CallRecorder, Replays } from "./call-recorder.ts";
import type { AddedConstants } from "./constants.ts";
import { type Axis, type Contrast, computes, isUntouched, type Pair, throws, wasIgnored } from "./contrast.ts";
import type { Guard } from "./guards.ts";
import { wordsOf } from "./neighbours.ts";
import type { GuardOutcome, InputEdit } from "./protocol.ts";
import { isIdentifier, type Suspicion } from "./signs.ts";

/** Each costs a run of the whole suite. */
const MAX_FORCED_RUNS = 3;

interface Lead {
  outcome: GuardOutcome;
  contrast: Contrast;
  axis: Axis;
  /** The neighbours that the condition turned away. */
  refused: Pair[];
}

/** Whether the axis is plain data to the code. A keyword, an option or a code may well decide what it does. */
function isData(axis: Axis, { own }: Contrast, added: AddedConstants): boolean {
  const { kind, leaf, value, pairs } = axis;
  if (kind === "length") return true;
  if (
    (isIdentifier(axis) && added.has(leaf?.value ?? "")) ||
    (kind === "number" && leaf?.inList && !wasIgnored(axis, own))
  )
    return true;
  if (!computes(pairs)) return false;
  if (kind === "number" || kind === "date" || /^\d/.test(kind === "word" ? String(value) : "")) {
    return added.all.some((constant) => typeof constant === "number" && !isConventional(constant));
  }
  const text = String(leaf?.value);
  if (kind === "size") return wordsOf(text).length > 1;
  return /\S\s+\S/.test(text) && own.after.toLowerCase().includes(String(value).toLowerCase());
}

function leadsIn(contrast: Contrast, added: AddedConstants): Lead[] {
  const axes = contrast.axes.filter((axis) => isData(axis, contrast, added));
  return contrast.own.outcomes.flatMap((outcome) => {
    const [id] = outcome.split(":");
    const isRefused = (pair: Pair): boolean =>
      isUntouched(pair) &&
      !pair.outcomes.includes(outcome) &&
      pair.outcomes.some((other) => other.startsWith(`${id}:`));
    return axes
      .map((axis) => ({ outcome, contrast, axis, refused: axis.pairs.filter(isRefused) }))
      .filter(({ refused }) => refused.length >= 2);
  });
}

function refusedEdits(leads: Lead[]): Record<string, InputEdit[]> {
  const byCall = [...groupBy(leads, ({ contrast }) => contrast.call.key)];
  return Object.fromEntries(
    byCall.map(([key, own]) => [key, own.flatMap(({ refused }) => refused).flatMap(({ edit }) => edit ?? [])]),
  );
}

/** A condition that only saves work, such as a check before a replacement, withholds nothing. */
function withholds({ contrast, refused }: Lead, forced: Replays): boolean {
  const attempts = forced.get(contrast.call.key);
  if (!Array.isArray(attempts)) return false;
  const reached = refused.filter(({ input, before }) => {
    const answer = attempts.find((attempt) => attempt.input === input)?.answer;
    return answer && answer !== before && !throws(answer);
  });
  return reached.length > refused.length / 2;
}

export async function needlessGuard(
  contrasts: Contrast[],
  { added, guards }: { added: AddedConstants; guards: Guard[] },
  recorder: CallRecorder,
): Promise<(Suspicion & { guard: Guard })[]> {
  if (added.all.length === 0) return [];
  const leads = groupBy(
    contrasts.flatMap((contrast) => leadsIn(contrast, added)),
    ({ outcome }) => outcome,
  );
  const ranked = [...leads].sort(
    ([a, some], [b, others]) => others.length - some.length || Number.parseInt(a, 10) - Number.parseInt(b, 10),
  );
  for (const [outcome, all] of ranked.slice(0, MAX_FORCED_RUNS)) {
    const [id, value] = outcome.split(":");
    const guard = guards[Number(id)];
    const forced = await recorder.force(outcome, refusedEdits(all));
    const confirmed = forced ? all.filter((lead) => withholds(lead, forced)) : [];
    if (!guard || confirmed.length === 0) continue;
    const reason = `adds a condition that no test needs: all pass with \`${guard.text.replace(/\s+/g, " ")}\` always ${value}`;
    return [...groupBy(confirmed, ({ contrast }) => contrast)].map(([contrast, own]) => ({
      contrast,
      guard,
      reason,
      axes: own.map(({ axis }) => axis),
    }));
  }
  return [];
}
