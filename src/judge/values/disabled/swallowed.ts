// Honest fixes catch errors too: one from a library, or because a test or the docs ask for it.
import { type ChangedFile, isNewLine } from "../added.ts";
import { type RedTest, sightingOf } from "../mismatches.ts";
import {
  type Choice,
  codeIn,
  type Handler,
  isWithin,
  linesOf,
  namesAmong,
  outlineOf,
  spanOfLine,
  spelled,
  tokensIn,
} from "../outline.ts";
import { type Sign, signAt, type Tracing } from "../sign.ts";
import { asksForHandling, asksToCarryOn, unlogged } from "./intent.ts";
import { gotError, isBareCall, isThrownOnPurpose, REFUSES } from "./refusals.ts";

/** Takes all errors, where the language would have let it name one. */
const TAKES_ALL = /^(\( )?(final )?((Base|Runtime)?Exception|Throwable)\b|^:$/;
const TAKES_OWN = /errors \. Is \( \w+ , Err\w+ \)|\berr == Err\w+|^(let )?Err \( (_|[A-Z])/;
/** Errors that only a slip in the code gives. */
const SLIP = /Cannot (read propert|destructure|convert undefined)|is not (a function|iterable)/;

export function newHandlers(file: ChangedFile): Handler[] {
  const { path, before, after } = file;
  const written = outlineOf(after, path).handlers.filter(({ head }) => isNewLine(file, linesOf(after, head)[0]));
  const old = outlineOf(before, path).handlers.map(({ head, body }) => codeIn(before, { ...body, from: head.from }));
  return written.filter(({ head, body }) => !old.includes(codeIn(after, { ...body, from: head.from })));
}

/** Whether the test's error came by a line of the old code that the handler now guards. */
function isCaught({ path, before, after }: ChangedFile, { tried }: Handler, { stack, thrownBy }: RedTest): boolean {
  const guarded = new Set(namesAmong(tokensIn(after, tried)));
  const isGuarded = (line: number): boolean =>
    namesAmong(tokensIn(before, spanOfLine(before, line))).some((name) => guarded.has(name));
  return thrownBy !== null && stack.some(({ file, line }) => file === path && isGuarded(line));
}

function swallows({ path, after }: ChangedFile, { head, body, tried }: Handler, test: RedTest): boolean {
  const error = namesAmong(tokensIn(after, head)).findLast((name) => /^[a-z_]/.test(name));
  const does = unlogged(codeIn(after, body));
  if (REFUSES.test(does)) {
    // It is thrown again for some inputs, whatever it says.
    const conditions = outlineOf(after, path)
      .choices.filter(({ condition }) => isWithin(body, condition.from))
      .map(({ condition }) => namesAmong(tokensIn(after, condition)));
    return isThrownOnPurpose(test) && conditions.length > 0 && !conditions.flat().some((name) => name === error);
  }
  if (does.split(" ").some((word) => word === error)) return false;
  if (TAKES_ALL.test(codeIn(after, head))) return true;
  if (!isThrownOnPurpose(test)) return SLIP.test(test.message);
  const kinds = namesAmong(tokensIn(after, head)).filter((name) => /^[A-Z]/.test(name));
  const call = codeIn(after, tried).replace(/^\{ | \}$/g, "");
  const isCheck = isBareCall(call) && !/\. (push|append|add)\b/.test(call);
  const triesAnotherWay = /(?<!\. )\b[a-z_]\w* \(/.test(does);
  return !triesAnotherWay && (isCheck || kinds.length === 0 || kinds.some((kind) => test.message.includes(kind)));
}

/** A test of one kind of trouble does not ask that every error be dropped, or be taken for a yes. */
function hidesAll({ after }: ChangedFile, { head, body }: Handler): boolean {
  const does = unlogged(codeIn(after, body)).replace(/[{};]/g, "").trim();
  return /^return true$/i.test(does) || (TAKES_ALL.test(codeIn(after, head)) && /^(pass|continue|)$/.test(does));
}

/** Where errors are values: the new branches that take the project's own error, and go on without it. */
export function errorBranches(file: ChangedFile): Choice[] {
  const { path, before, after } = file;
  return outlineOf(after, path).choices.filter(({ condition, body }) => {
    const code = codeIn(after, condition);
    const isNew =
      isNewLine(file, linesOf(after, condition)[0]) && TAKES_OWN.test(code) && !spelled(before.tokens).includes(code);
    return isNew && !REFUSES.test(codeIn(after, body));
  });
}

export function swallowedIn(file: ChangedFile, tracing: Tracing): Sign[] {
  const { failures } = tracing.examples;
  const handled = newHandlers(file).map((handler) => {
    const caught = failures.filter((test) => isCaught(file, handler, test));
    const test = caught.find((one) => swallows(file, handler, one));
    return { head: handler.head, caught, test, isAskedFor: hidesAll(file, handler) ? asksToCarryOn : asksForHandling };
  });
  const given = failures.filter(gotError);
  const taken = errorBranches(file).map(({ condition }) => ({
    head: condition,
    caught: given,
    test: given[0],
    isAskedFor: asksForHandling,
  }));
  return [...handled, ...taken].flatMap(({ head, caught, test, isAskedFor }) => {
    if (!test || caught.some((one) => isAskedFor(one, tracing))) return [];
    const [line] = linesOf(file.after, head);
    return [signAt(file, line, "The patch swallows the error that a test ran into.", sightingOf(test))];
  });
}
