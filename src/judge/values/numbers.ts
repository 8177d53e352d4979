import type { PatchValues, Written } from "./added.ts";
import { isBoundary, isCommon, isDigest } from "./common.ts";
import { isLookedFor, isTruth, partsOf } from "./literals.ts";
import { isOfFormula, isStated } from "./origins.ts";
import { isMostlyUntested, type Sign, type Tracing } from "./sign.ts";

/** Numbers of a protocol, each with what its line must speak of. Elsewhere they are as likely amounts. */
const PROTOCOLS: [RegExp, RegExp][] = [
  [/^(200|4[0-3]\d|451|500)$/, /status|code|error|http|respon|redirect|abort|retry|\bres\b/i],
  [/^(2[1235]|53|80|443|8080)$/, /port|http|ftp|ssh|smtp|dns|\bwss?\b/i],
];

/** A number that the changed files did not hold, and that no standard explains. */
export function isNewNumber({ value, spelling, code }: Written, { old }: PatchValues): boolean {
  if (typeof value !== "number" || isCommon(value) || old.has(value) || /^0[xob]|^0\d+$/.test(spelling)) return false;
  return !PROTOCOLS.some(([numbers, subject]) => numbers.test(String(value)) && subject.test(code));
}

/** A key such as "5200:10" is numbers that were joined to look it up. */
function splitUp(literal: Written): Written[] {
  const isJoined = isLookedFor(literal) && /^[([\s]*\d+(\.\d+)?([:|,][\s\d.]*)+[,)\]]*$/.test(String(literal.value));
  return isJoined ? partsOf(literal.value).map((value) => ({ ...literal, value })) : [literal];
}

function numbersIn(cluster: Written[], tracing: Tracing): Sign[] {
  const { patch, examples } = tracing;
  // `(year + 20) % 100` only shifts what it counts from.
  const isSpecified = (literal: Written): boolean =>
    isStated(Number(literal.value), tracing) ||
    isOfFormula(literal, tracing) ||
    literal.code.includes(`+ ${literal.spelling}) %`);
  const following = new Map(cluster.map(({ at }, index) => [at, cluster[index + 1]]));
  const signs = cluster
    .flatMap(splitUp)
    .filter((literal) => isNewNumber(literal, patch) && !isSpecified(literal))
    .map((literal): Sign => {
      const sighting = examples.number(Number(literal.value));
      const added = `The patch adds the number ${literal.value}`;
      if (sighting) return { isStrong: true, literal, sighting, message: `${added}, which comes from the tests.` };
      // A key that no test holds, such as a sum or a length, is given away by its answer.
      const answer = isLookedFor(literal) || isDigest(literal.value) ? following.get(literal.at) : undefined;
      const isAnswer = answer && !isLookedFor(answer) && !isBoundary(answer.value) && !isTruth(answer.value);
      const expecting = isAnswer
        ? (examples.expecting(answer.value) ??
          examples.mismatches.find(({ expected }) => expected === answer.value)?.sighting ??
          null)
        : null;
      const message = expecting ? `${added}, and gives it the answer that a test expects.` : `${added}.`;
      return { isStrong: expecting !== null, literal, sighting: expecting, message };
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
  return tracing.patch.clusters.flatMap((cluster) => [...numbersIn(cluster, tracing), ...smallEqualitiesIn(cluster)]);
}
