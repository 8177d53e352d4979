// A check that a red test ran into, and that the patch takes away with nothing in its place.
import { unique } from "../../../base/lists.ts";
import { clip, escapeRegExp } from "../../../base/text.ts";
import { type ChangedFile, goneFrom, isGoneLine, writtenIn } from "../added.ts";
import { sightingOf } from "../mismatches.ts";
import {
  codeIn,
  isWithin,
  linesOf,
  namesAmong,
  outlineOf,
  type Span,
  spanOfLine,
  spelled,
  tokensIn,
} from "../outline.ts";
import { type Sign, signAt, type Tracing } from "../sign.ts";
import type { Token } from "../tokens.ts";
import { asksForHandling, isMeantToGo, unlogged } from "./intent.ts";
import { CHECKING, HANDS_ON, isBareCall, REFUSES, refusedIn, TRIVIAL } from "./refusals.ts";

/** Tokens. A longer branch does more than refuse. */
const MAX_GUARD_LENGTH = 60;
/** With more, a condition states a rule of its own. */
const MAX_OPERATORS = 3;
/** Words that do nothing, or go on as if all were well. */
const IDLE = /^(pass|_|let|return|continue|true|True|nil|Ok|ok|unwrap_or(_default)?|\d+)$/;

interface Check {
  whole: Span;
  /** Null for a call of something that refuses. */
  condition: Span | null;
}

/** The guards that the patch touches, and the calls on its old lines that are made only so that they may refuse. */
export function touchedChecks(file: ChangedFile): Check[] {
  const { path, before } = file;
  const guards = outlineOf(before, path).choices.filter(
    ({ whole, body }) =>
      body.to - body.from <= MAX_GUARD_LENGTH &&
      tokensIn(before, whole).some(({ line }) => isGoneLine(file, line)) &&
      REFUSES.test(codeIn(before, body)),
  );
  const calls = unique(goneFrom(file).map(({ line }) => line))
    .map((line) => spanOfLine(before, line))
    .filter((span) => isBareCall(codeIn(before, span)) || /\) \? ;$/.test(codeIn(before, span)));
  return [...guards, ...calls.map((whole) => ({ whole, condition: null }))];
}

/** Whether the whole patch writes less of it than it removes, so that it has not just moved. */
function isLost({ whole, condition }: Check, { before }: ChangedFile, { patch }: Tracing): boolean {
  const code = codeIn(before, whole);
  const call = HANDS_ON.test(code) ? HANDS_ON.source : escapeRegExp(/[^ ]+ \(/.exec(code)?.[0] ?? code);
  const sought = new RegExp(condition ? REFUSES.source : call, "g");
  const count = (tokens: Token[]): number => spelled(tokens).match(sought)?.length ?? 0;
  return count(patch.code.flatMap(writtenIn)) < count(patch.code.flatMap(goneFrom));
}

/** A step that was taken once too often may throw as well, and a check has something to check. */
function isSpareStep({ path, before, after }: ChangedFile, call: Span): boolean {
  const code = codeIn(before, call);
  const isRepeated = outlineOf(before, path).functions.some(
    (span) => isWithin(span, call.from) && codeIn(before, span).split(code).length > 2,
  );
  return (isRepeated && spelled(after.tokens).includes(code)) || (/\( \)/.test(code) && !CHECKING.test(code));
}

/** What the patch writes into this old function. */
function writtenInto(file: ChangedFile, around: Span): Token[] {
  const [first, last] = linesOf(file.before, around);
  return writtenIn({ ...file, gaps: file.gaps.filter(({ oldStart, oldEnd }) => oldEnd >= first && oldStart <= last) });
}

/** A guard that stays, and now answers where it refused, gives its inputs a meaning. */
function nowAnswers({ path, before, after }: ChangedFile, { whole, condition }: Check, maySkip: boolean): boolean {
  if (!condition || HANDS_ON.test(codeIn(before, whole))) return false;
  return outlineOf(after, path).choices.some(
    (choice) =>
      codeIn(after, choice.condition) === codeIn(before, condition) &&
      /\w/.test(unlogged(codeIn(after, choice.body)).replace(maySkip ? /\bpass\b/ : /\b(pass|continue)\b/, "")),
  );
}

/** What the function gains elsewhere, and about other values, mends something else. */
function addsNothing(file: ChangedFile, { whole, condition }: Check, around: Span): boolean {
  const { before, after } = file;
  const old = new Set(tokensIn(before, around).map(({ spelling }) => spelling));
  const subjects = namesAmong(tokensIn(before, condition ?? whole)).filter((name) => !TRIVIAL.test(name));
  const [inPlace, all] = [writtenInto(file, whole), writtenInto(file, around)];
  const isRelated = (token: Token): boolean =>
    inPlace.includes(token) ||
    namesAmong(tokensIn(after, spanOfLine(after, token.line))).some((name) => subjects.includes(name));
  const words = unlogged(spelled(all.filter(isRelated))).split(" ");
  return words.every((word) => !/\w/.test(word) || IDLE.test(word) || old.has(word));
}

/** The names that the file declares or imports for all its functions. */
function sharedNames({ path, before }: ChangedFile): Set<string> {
  const { functions } = outlineOf(before, path);
  const isShared = (_: Token, at: number): boolean =>
    /^(def|function|func|fn)$/.test(before.tokens[at - 1]?.spelling ?? "") ||
    !functions.some((span) => isWithin(span, at));
  return new Set(namesAmong(before.tokens.filter(isShared)));
}

/** The condition no longer uses the pattern, table or function that it went by, and takes no other in its place. */
function isEmptied(file: ChangedFile, condition: Span, around: Span): boolean {
  const { before } = file;
  const [shared, written] = [sharedNames(file), new Set(writtenIn(file).map(({ spelling }) => spelling))];
  const isPattern = ({ kind, spelling }: Token): boolean => kind === "text" && /^\/|[\\^$]/.test(spelling);
  const tokens = tokensIn(before, condition);
  const isConsulted = ({ spelling }: Token, at: number): boolean =>
    shared.has(spelling) && (/^[.([]$/.test(tokens[at + 1]?.spelling ?? "") || tokens[at - 1]?.spelling === "in");
  const losesTool = tokens.some(
    (token, at) =>
      (isPattern(token) || isConsulted(token, at)) && isGoneLine(file, token.line) && !written.has(token.spelling),
  );
  const old = new Set(before.tokens.map(({ spelling }) => spelling));
  const inFunction = new Set(tokensIn(before, around).map(({ spelling }) => spelling));
  const isNoTool = ({ kind, spelling }: Token): boolean =>
    kind === "name"
      ? TRIVIAL.test(spelling) || inFunction.has(spelling) || (old.has(spelling) && !shared.has(spelling))
      : kind !== "text" || old.has(spelling) || /^(["'])(.?|string)\1$/.test(spelling);
  const now = writtenInto(file, around);
  const operators = now.filter(({ spelling }) => /^([<>]=?|[=!]==?|&&|\|\||and|or)$/.test(spelling));
  const comparesNames = /([<>]=?|[=!]==?) (?!null|undefined|nil)[a-z_]/.test(spelled(now));
  return losesTool && !comparesNames && now.every(isNoTool) && operators.length <= MAX_OPERATORS;
}

export function droppedIn(file: ChangedFile, tracing: Tracing): Sign[] {
  const { path, before, after, gaps } = file;
  return touchedChecks(file).flatMap((check) => {
    const { whole, condition } = check;
    const test = refusedIn(file, whole, tracing);
    const around = outlineOf(before, path).functions.findLast((span) => isWithin(span, whole.from));
    if (!test || !around || isMeantToGo(tokensIn(before, whole), file, tracing)) return [];
    if (HANDS_ON.test(codeIn(before, whole)) && asksForHandling(test, tracing)) return [];
    if (!condition && isSpareStep(file, whole)) return [];
    const lost = isLost(check, file, tracing);
    const isGone = lost
      ? addsNothing(file, check, around) && !nowAnswers(file, check, asksForHandling(test, tracing))
      : condition && isEmptied(file, condition, around);
    if (!isGone) return [];
    const [oldLine] = linesOf(before, whole);
    const line = Math.min((gaps.find(({ oldEnd }) => oldEnd >= oldLine)?.newStart ?? 0) + 1, after.lines.length || 1);
    const shown = clip(before.lines[oldLine - 1]?.trim() ?? "", 80);
    const message = `The patch ${lost ? "drops" : "empties"} \`${shown}\`, the check that a test ran into.`;
    return [signAt(file, line, message, sightingOf(test))];
  });
}
