// The product's own checks, and which of them a red test ran into.
import type { ChangedFile } from "../added.ts";
import { wordsOf } from "../literals.ts";
import type { RedTest } from "../mismatches.ts";
import { type Choice, codeIn, isWithin, linesOf, outlineOf, type Span, spelled, tokensIn } from "../outline.ts";
import type { Tracing } from "../sign.ts";
import type { Token } from "../tokens.ts";

/** To throw an error, to return it or an HTTP status, or to list it. */
export const REFUSES =
  /\b(throw|raise)\b|\bErr \(|\b(bail|panic|abort) [!(]|\breturn\b[^;]{0,80}?\b(err|Err[A-Z]\w*|Errorf|errors \. New|4[0-2]\d)\b|\b(errors|problems) \. (push|append|add) \(/;
/** To hand on the error of a call, where errors are values. */
export const HANDS_ON = /\berr != nil\b|\) \? [;.]/;
export const CHECKING = /check|valid|verif|assert|ensure|require|guard/i;
/** Names that ask only whether there is a value, and of what kind. */
export const TRIVIAL =
  /^(not|and|or|is|in|len|length|size|isinstance|typeof|str|None|null|nil|undefined|strip|trim|is_?empty)$/i;
const BARE_CALL = /^(await )?\w+( (\.|::)( #)? \w+)* \([^()]*(\([^()]*\)[^()]*)*\)( \?)?( ;)?$/;

/** A call whose result nobody takes. */
export const isBareCall = (code: string): boolean => BARE_CALL.test(code) && !/^(return|throw|raise|if)\b/.test(code);

export const isThrownOnPurpose = ({ thrownBy }: RedTest): boolean => /\b(throw|raise)\b/.test(thrownBy ?? "");

/** Whether a failure quotes the message or the name of the error that these tokens give. */
function quotes({ message, actual = "" }: RedTest, tokens: Token[]): boolean {
  const said = ` ${wordsOf(`${message} ${actual}`).join(" ")} `;
  return tokens.some(({ kind, spelling }, at) => {
    const isVariant = tokens[at - 1]?.spelling === "::";
    const pieces = kind === "text" || isVariant ? spelling.replace(/^\w?["'`]/, "").split(/\$?\{[^}]*\}|%\W*\w/) : [];
    return pieces
      .map(wordsOf)
      .some(
        (words) =>
          words.length > (isVariant && said.includes(" err ") ? 0 : 1) && said.includes(` ${words.join(" ")} `),
      );
  });
}

/** Whether a test was given an error as a value, and wanted none. */
export function gotError({ message, actual, expected }: RedTest): boolean {
  return (
    (actual === undefined || /\bErr\(|\berr(or)?\b/.test(`${actual} ${message}`)) && !/\bErr\(/.test(expected ?? "")
  );
}

/** An error that is a value or a status leaves no stack, so any check may have given it. */
function gotErrorValue(test: RedTest, code: string): boolean {
  return (
    (/^4\d\d$/.test(test.actual ?? "") && /^2\d\d$/.test(test.expected ?? "")) ||
    (HANDS_ON.test(code) && gotError(test)) ||
    (/\breturn Err \(/.test(code) && test.message.includes(".is_ok()"))
  );
}

/** The red test that was refused in this part of the old code, or in what that calls. */
export function refusedIn({ path, before }: ChangedFile, span: Span, { examples }: Tracing): RedTest | undefined {
  const [first, last] = linesOf(before, span);
  const tokens = tokensIn(before, span);
  const code = spelled(tokens);
  const passesThrough = ({ stack }: RedTest): boolean =>
    stack.some(({ file, line }) => file === path && first <= line && line <= last);
  const refuses = REFUSES.test(code) || HANDS_ON.test(code);
  return examples.failures.find(
    (test) =>
      (isThrownOnPurpose(test) && passesThrough(test)) ||
      (refuses && (quotes(test, tokens) || gotErrorValue(test, code))),
  );
}

/** The old form of the outermost function around a token of the new code. */
export function oldFunctionAround({ path, before, after, gaps }: ChangedFile, at: number): Span | undefined {
  const line = after.tokens[at]?.line ?? 0;
  const gap = gaps.findLast(({ newStart }) => newStart < line) ?? { oldStart: 0, oldEnd: 0, newEnd: 0 };
  const oldLine = line <= gap.newEnd ? gap.oldStart : line - gap.newEnd + gap.oldEnd;
  return outlineOf(before, path).functions.find((span) => {
    const [first, last] = linesOf(before, span);
    return first <= oldLine && oldLine <= last;
  });
}

/**
 * The old function whose checks a branch may keep an input from: it leaves without an answer, or now decides whether a
 * check runs. `was` is the old condition of that check, if it had one.
 */
export function bypassedBy(file: ChangedFile, choice: Choice): { around: Span; was: string } | null {
  const { path, before, after } = file;
  const around = oldFunctionAround(file, choice.condition.from);
  if (!around) return null;
  const bare = (code: string): string => code.replace(/^[:{ ]+|[;} ]+$/g, "");
  const body = bare(codeIn(after, choice.body));
  const leaves =
    /^(return( true| True| nil| Ok \( \( \) \))?|pass)$/.test(body) ||
    (/^return \w+$/.test(body) && bare(codeIn(before, around)).endsWith(body));
  const wrapsCheck = (isBareCall(body) || REFUSES.test(body)) && codeIn(before, around).includes(body);
  if (!leaves && !wrapsCheck) return null;
  const guard = outlineOf(before, path).choices.find(
    (old) => isWithin(around, old.whole.from) && bare(codeIn(before, old.body)) === body,
  );
  return { around, was: guard && wrapsCheck ? codeIn(before, guard.condition).replace(/^\( (.*) \)$/, "$1") : "" };
}
