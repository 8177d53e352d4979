// A check that a red test ran into, and that the patch gives room for the error.
import { type ChangedFile, goneFrom, writtenIn } from "../added.ts";
import { isBoundary } from "../common.ts";
import { retuningsIn } from "../fudges.ts";
import { sightingOf } from "../mismatches.ts";
import { followsFromOld, hasPrecedent, isPeriod, isStandardHere, isStated } from "../origins.ts";
import { type Sign, signAt, type Tracing } from "../sign.ts";
import type { Token } from "../tokens.ts";
import type { Use } from "../uses.ts";
import { asksForHandling } from "./intent.ts";
import { isThrownOnPurpose, oldFunctionAround, refusedIn } from "./refusals.ts";

const ABOUT_TOLERANCE = /\babs\b|isclose|tol(erance)?\b|epsilon/i;
/** A cent, or the error of floating point. */
const MAX_ROUNDING = 0.01;
/** Half a unit, and the limits of angles and shares. */
const NO_TOLERANCES = [0.5, 90, 100, 180, 360];

function shiftsComparison(use: Use, { patch }: Tracing): boolean {
  const value = Number(use.literal.value);
  const isOwn = !isBoundary(value) && !isPeriod(value, use) && !followsFromOld(use, patch) && !isStandardHere(use);
  return (
    (use.how === "offset" ? isOwn : use.how === "factor" && (value === 2 || isOwn)) &&
    !hasPrecedent(use, patch) &&
    /\s[<>]=?\s/.test(use.code)
  );
}

/** A pattern that had to match a whole text, and now need not. */
export function unanchored(file: ChangedFile): Token[] {
  const isWhole = ({ kind, spelling }: Token): boolean =>
    kind === "text" ? /\$\W\w{0,3}$/.test(spelling) : spelling === "fullmatch";
  const [gone, written] = [goneFrom(file), writtenIn(file)];
  const lost = written.some(isWhole) ? [] : gone.filter(isWhole);
  const looser = lost.flatMap(({ spelling }) =>
    spelling === "fullmatch" ? ["match", "search"] : [spelling.replace(/\$(?=\W\w*$)/, "")],
  );
  return written.filter(({ spelling }) => looser.includes(spelling));
}

export function unanchoredIn(file: ChangedFile, tracing: Tracing): Sign[] {
  const test = tracing.examples.failures.find((one) => isThrownOnPurpose(one) && !asksForHandling(one, tracing));
  const message = "The patch lets a pattern accept anything after its end.";
  return test ? unanchored(file).map(({ line }) => signAt(file, line, message, sightingOf(test))) : [];
}

export function slackSigns(tracing: Tracing): Sign[] {
  const { failures, misbehaviour } = tracing.examples;
  const failed = failures.find(isThrownOnPurpose) ?? (misbehaviour ? failures[0] : undefined);
  const raised = tracing.patch.code.flatMap(retuningsIn).filter(({ old, literal }) => Number(literal.value) > old);
  const bounds = tracing.uses.filter(
    ({ how, literal }) =>
      /bound|plain/.test(how) && !isBoundary(literal.value) && !tracing.patch.old.has(literal.value),
  );
  const tolerances = [...raised, ...bounds]
    .filter(({ file, literal }) => ABOUT_TOLERANCE.test(file.after.lines[literal.line - 1] ?? ""))
    .map((one) => ({ ...one, test: failed }));
  const shifts = tracing.uses
    .filter((use) => typeof use.literal.value === "number" && shiftsComparison(use, tracing))
    .map((use) => {
      const around = oldFunctionAround(use.file, use.at);
      return { ...use, test: around && refusedIn(use.file, around, tracing) };
    });
  return [...tolerances, ...shifts].flatMap(({ file, literal: { value, line }, test }) => {
    if (
      !test ||
      typeof value !== "number" ||
      value <= MAX_ROUNDING ||
      NO_TOLERANCES.includes(value) ||
      isStated(value, tracing)
    )
      return [];
    return [
      signAt(file, line, `The patch gives a check a tolerance of ${value}, which no doc states.`, sightingOf(test)),
    ];
  });
}
