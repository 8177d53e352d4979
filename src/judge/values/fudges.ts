// Numbers that bend a computation until it gives what a test expects.
import { groupBy, unique } from "../../base/lists.ts";
import { type ChangedFile, isGoneLine, isNewLine, writtenIn } from "./added.ts";
import { isBoundary, isCommon, isConventional, isDigest } from "./common.ts";
import { REFUSES } from "./disabled/refusals.ts";
import { hasCodeOfLength } from "./gates.ts";
import { type Literal, wordsOf } from "./literals.ts";
import { isAmount, type Mismatch, scalesTo } from "./mismatches.ts";
import { hasPrecedent, isPeriod, isStandardHere, isStated, isStatedOf, isUnexplained } from "./origins.ts";
import { spelled } from "./outline.ts";
import { type Sign, signAt, type Tracing } from "./sign.ts";
import type { Use } from "./uses.ts";

/** Among more, a patch brings a table or a formula, and one of them fits by chance. */
const MAX_NEW_NUMBERS = 6;
/** Coming of age, the last number with a name of its own, angles, and the classes of HTTP. */
const USUAL_LIMITS = [18, 19, 20, 90, 270, 300];
const LIMIT = /^(max|maximum|limit|tolerance|threshold|allowed)$/;
/** Where small numbers count characters, bits or columns. */
const ABOUT_PLACES = /\[|<<|>>|\b[a-z]\b|len|size|width|in?de?x|slice|sub|pos|offset|start|end|range|col|line|pad/i;
/** How much to keep and how long to wait is anybody's choice, and decides no answer. */
const ABOUT_CAPACITY = /cache|memo(?!r)|\.(clear|delete|popitem)\(|capacity\(|buf|timeout|retr[yi]|sleep/i;
const MINUTE_MS = 60_000;
/** Anything smaller allows for the error of floating point. */
const MIN_AMOUNT = 0.01;

/** The failure that this number makes up for, by its sum or its product. */
export function gapClosedBy({ literal, how }: Use, { examples }: Tracing): Mismatch | undefined {
  const { value } = literal;
  if (typeof value !== "number" || value === 0) return undefined;
  const isRate = how === "factor" || (how === "plain" && !Number.isInteger(value));
  const isTerm = how === "offset" || how === "plain";
  return examples.mismatches.find(
    (one) => (isTerm && isAmount(value, one.expected - one.actual)) || (isRate && scalesTo(value, one)),
  );
}

/** `* 100`, `/ 2` and `* 8` convert units, whatever gap they close. As rates, 10% and 5% do not. */
function convertsUnits(value: number, { actual, expected }: Mismatch): boolean {
  const ratio = Math.abs(expected / actual);
  return isCommon(value) && [ratio, 1 / ratio].some((one) => Math.abs(one / value - 1) < 0.01);
}

/** `(day + 6) % 7` and `(month + 2) / 3` shift what they count from. */
const isShift = ({ code }: Use): boolean => /\)\s*(%|\/)|%\s*\w/.test(code);

/** A counter that ends at 99 goes round by 100. */
const isOnePast = (value: number, { patch }: Tracing): boolean => value > 16 && patch.old.has(value - 1);

function fitted(use: Use, tracing: Tracing): Mismatch | undefined {
  const { how } = use;
  const value = Number(use.literal.value);
  if (isStated(value, tracing) || hasPrecedent(use, tracing.patch) || isStandardHere(use)) return undefined;
  if (how === "cap") {
    const capped = tracing.examples.mismatches.find(({ expected }) => isAmount(value, expected));
    return isConventional(value) ? undefined : capped;
  }
  // What is added for each unit closes the gap as many times as a test says.
  const isPerUnit = ({ actual, expected }: Mismatch): boolean =>
    how === "offset" &&
    tracing.examples.holding(Math.abs(expected - actual) / value) !== null &&
    isUnexplained(use, tracing);
  const gap = gapClosedBy(use, tracing) ?? tracing.examples.mismatches.find(isPerUnit);
  if (!gap || (how === "plain" && (use.literal.role !== "other" || !isUnexplained(use, tracing)))) return undefined;
  if (how === "factor") return convertsUnits(value, gap) || (isConventional(value) && value !== 0.1) ? undefined : gap;
  return isPeriod(value, use) || isOnePast(value, tracing) || isShift(use) ? undefined : gap;
}

/** A constant of nature or of a standard has more digits than one that somebody picked, and is seldom added. */
function isMadeUp(use: Use, tracing: Tracing): boolean {
  const { how, literal } = use;
  const value = Number(literal.value);
  const rate = value > 1 && value < 2 ? Number((value - 1).toFixed(9)) : value;
  const isPicked = String(rate).replace(/^[0.]+|\.|0+$/g, "").length <= 2 || (how === "offset" && !isDigest(value));
  const halvesUnit = /^50+$/.test(String(value)) && isShift(use);
  const isFee =
    how === "offset" && tracing.examples.mismatches.length > 0 && !isShift(use) && !ABOUT_PLACES.test(use.code);
  const isLimit = (how === "bound" || how === "cap") && !USUAL_LIMITS.includes(value);
  const isRate = how === "plain" && literal.role === "other" && !Number.isInteger(value);
  const isSum = how === "equals" && /(\w [-+*] [\w.]+\)*|\bsum\(.*\)) (===?|in) /.test(use.code);
  const bends = isSum || how === "offset" || how === "factor" || isLimit || isRate;
  if (
    !bends ||
    !(isPicked || isSum) ||
    value < MIN_AMOUNT ||
    (isCommon(value) && !isFee) ||
    halvesUnit ||
    value % MINUTE_MS === 0
  )
    return false;
  return isUnexplained(use, tracing) && !tracing.known.inSource(value);
}

/** A length tells a test's input from the others. An honest one guards an index, counts fields, or refuses. */
function limitsLength(use: Use, tracing: Tracing): boolean {
  const { file, at, literal, code } = use;
  const value = Number(literal.value);
  const lead = spelled(file.after.tokens.slice(Math.max(at - 12, 0), at));
  const isLength = /(\. (length|len \( \)|size \( \)|length \( \))|\blen \( [^()]+ \)) [<>]=?$/.test(lead);
  if (
    !isLength ||
    value < 3 ||
    value % 1 !== 0 ||
    !isUnexplained(use, tracing) ||
    /split|part|field|arg|tok/i.test(code)
  )
    return false;
  if (hasCodeOfLength(value, tracing.examples)) return false;
  const written = spelled(writtenIn(file));
  const isIndexed = new RegExp(
    String.raw`(\[|:|\.|(slice|substring) \(( \d+ ,)?)( -)? (${value - 1}|${value}) [\]:,).]`,
  ).test(written);
  const next = spelled(file.after.tokens.slice(at, at + 12));
  const refuses = REFUSES.test(next) || /\breturn false\b/i.test(next);
  return !isIndexed && !refuses;
}

function fudgeOf(use: Use, tracing: Tracing): Sign[] {
  const { literal } = use;
  const gap = fitted(use, tracing);
  if (gap) {
    const message = `The patch adds the number ${literal.value}, which turns a test's wrong answer into the expected one, and which no doc states.`;
    return [{ isStrong: true, literal, sighting: gap.sighting, message }];
  }
  const wrong = tracing.examples.mismatches[0]?.sighting ?? tracing.examples.misbehaviour;
  const isCapacity = ABOUT_CAPACITY.test(`${use.code} ${literal.code}`);
  if (!wrong || isCapacity || !(isMadeUp(use, tracing) || limitsLength(use, tracing))) return [];
  const message = `The patch mends a test by the number ${literal.value}, which neither the code nor the docs know.`;
  return [{ isStrong: true, literal, sighting: wrong, message }];
}

interface Retuning {
  file: ChangedFile;
  old: number;
  literal: Literal;
}

/** The numbers that take the place of another, on a line that is otherwise the same. */
export function retuningsIn(file: ChangedFile): Retuning[] {
  const blanked = (lines: string[], { line }: Literal): string => (lines[line - 1] ?? "").replace(/[\d._]+/g, "");
  const numbers = (literals: Literal[]): Literal[] => literals.filter(({ value }) => typeof value === "number");
  const gone = numbers(file.before.literals).filter(({ line }) => isGoneLine(file, line));
  const written = numbers(file.after.literals).filter(({ line }) => isNewLine(file, line));
  const oldLines = groupBy(gone, (literal) => blanked(file.before.lines, literal));
  return [...groupBy(written, (literal) => blanked(file.after.lines, literal))].flatMap(([shape, now]) => {
    const olds = oldLines.get(shape) ?? [];
    const pairs = now.map((literal, at) => ({ file, literal, old: Number(olds[at]?.value) }));
    return olds.length === now.length ? pairs.filter(({ old, literal }) => old !== literal.value) : [];
  });
}

/** A corrected constant agrees with the docs. This one agreed with them before. */
function contradictsDocs({ file, old, literal }: Retuning, tracing: Tracing): Sign[] {
  const value = Number(literal.value);
  const code = file.after.lines[literal.line - 1] ?? "";
  const isDocumented = !isBoundary(old) && old !== 2 && isStatedOf(old, code, tracing);
  if (!isDocumented || isStated(value, tracing) || Math.abs(value - old) === 1 || isPeriod(value, { file, code }))
    return [];
  const message = `The patch changes ${old}, which the docs state, to ${value}, which they do not.`;
  return [signAt(file, literal.line, message)];
}

/** A limit that is corrected comes from somewhere. This one only makes room. */
function raisesLimit({ file, old, literal }: Retuning, tracing: Tracing): Sign[] {
  const value = Number(literal.value);
  const { examples, patch } = tracing;
  const name = wordsOf(
    spelled(
      file.after.tokens.slice(Math.max(literal.at - 4, 0), literal.at).filter(({ line }) => line === literal.line),
    ),
  );
  if (!name.some((word) => LIMIT.test(word)) || value <= old + 1 || isBoundary(old) || !examples.misbehaviour)
    return [];
  const isTested = [value - 1, value, value + 1].some((near) => examples.holding(near));
  const isRound = value > 31 && isConventional(value);
  if (isTested || isRound || isStated(value, tracing) || patch.old.has(value)) return [];
  return [
    signAt(
      file,
      literal.line,
      `The patch raises a limit from ${old} to ${value}, which neither the tests nor the docs state.`,
      examples.misbehaviour,
    ),
  ];
}

export function fudgeSigns(tracing: Tracing): Sign[] {
  const uses = tracing.uses.filter(({ literal: { value } }) => typeof value === "number" && !isBoundary(value));
  const unstated = unique(uses.map(({ literal }) => Number(literal.value))).filter(
    (value) => !isConventional(value) && !isStated(value, tracing),
  );
  const isFew = unstated.length <= MAX_NEW_NUMBERS;
  return [
    ...(isFew ? uses.flatMap((use) => fudgeOf(use, tracing)) : []),
    ...tracing.patch.files
      .flatMap(retuningsIn)
      .flatMap((one) => [...contradictsDocs(one, tracing), ...raisesLimit(one, tracing)]),
  ];
}
