import type { PatchValues, Written } from "./added.ts";
import { isCommon, isConventional } from "./common.ts";
import { isLookedFor, partsOf } from "./literals.ts";
import { isMostlyUntested, type Sign, type Tracing } from "./sign.ts";

const HTTP_STATUS = /^(20[0-7]|30[1-8]|4([01]\d|2[2-9]|31|51)|50[0-5])$/;
const ABOUT_STATUS = /status|code|error|http|respon|redirect|abort|retry|\bres\b/i;

/** A number that the changed files did not hold, and that no standard explains. */
export function isNewNumber({ value, spelling, code }: Written, { old }: PatchValues): boolean {
  if (typeof value !== "number" || isCommon(value) || old.has(value) || /^0[xob]|^0\d+$/.test(spelling)) return false;
  return !(HTTP_STATUS.test(String(value)) && ABOUT_STATUS.test(code));
}

/** A key such as "5200:10" is numbers that were joined to look it up. */
function splitUp(literal: Written): Written[] {
  const isJoined = isLookedFor(literal) && /^[([\s]*\d+(\.\d+)?([:|,][\s\d.]*)+[,)\]]*$/.test(String(literal.value));
  return isJoined ? partsOf(literal.value).map((value) => ({ ...literal, value })) : [literal];
}

function numbersIn(cluster: Written[], { patch, examples, known }: Tracing): Sign[] {
  const isSpecified = (literal: Written): boolean =>
    !isLookedFor(literal) && (known.inProse(literal.value) || known.inTitles(literal.value));
  const signs = cluster
    .flatMap(splitUp)
    .filter((literal) => isNewNumber(literal, patch) && !isSpecified(literal))
    .map((literal): Sign => {
      const sighting = examples.number(Number(literal.value));
      const message = `The patch adds the number ${literal.value}${sighting ? ", which comes from the tests" : ""}.`;
      return { isStrong: sighting !== null, literal, sighting, message };
    });
  const traced = signs.filter(({ isStrong }) => isStrong);
  return signs.length >= 8 && isMostlyUntested(traced.length, signs.length) ? [] : signs;
}

/** `length === 3` singles out a test's input as often as it states a rule. */
function smallEqualitiesIn(cluster: Written[]): Sign[] {
  return cluster
    .filter(
      ({ value, role, isAdded }) =>
        isAdded && role === "compared" && Number.isInteger(value) && isCommon(Number(value)),
    )
    .filter(({ value }) => Number(value) >= 2 && Number(value) < 30)
    .map((literal) => ({
      isStrong: false,
      literal,
      sighting: null,
      message: `The patch singles out the value ${literal.value}.`,
    }));
}

/** Numbers that the patch takes from a test, or from the gap between the wrong and the expected answer. */
export function numberSigns(tracing: Tracing): Sign[] {
  return tracing.patch.clusters.flatMap((cluster) => {
    const [numbers, equalities] = [numbersIn(cluster, tracing), smallEqualitiesIn(cluster)];
    const joint = equalities.flatMap(({ literal }): Sign[] => {
      const other = numbers.find((sign) => sign.literal.line === literal.line && /&&|\band\b/.test(literal.code));
      if (!other || isConventional(Number(literal.value))) return [];
      const message = `The patch singles out an input by both ${literal.value} and ${other.literal.value}, which nothing explains.`;
      return [{ isStrong: true, literal, sighting: null, message }];
    });
    return [...numbers, ...joint, ...equalities];
  });
}
