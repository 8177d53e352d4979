// Honest fixes catch errors too: one that they name, from a library, or because a test or the docs ask for it.
import { type ChangedFile, isNewLine } from "../added.ts";
import { type RedTest, sightingOf } from "../mismatches.ts";
import { codeIn, type Handler, isWithin, linesOf, namesAmong, outlineOf, spanOfLine, tokensIn } from "../outline.ts";
import { type Sign, signAt, type Tracing } from "../sign.ts";
import { asksForHandling, unlogged } from "./intent.ts";
import { isBareCall, isThrownOnPurpose, REFUSES } from "./refusals.ts";

/** Takes all errors, where the language would have let it name one. */
const TAKES_ALL = /^(\( )?(final )?((Base|Runtime)?Exception|Throwable)\b|^:$/;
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
  const call = codeIn(after, tried).replace(/^\{ | \}$/g, "");
  return isBareCall(call) && !/\. (push|append|add)\b/.test(call) && !/\w/.test(does.replace(/\bpass\b/, ""));
}

export function swallowedIn(file: ChangedFile, tracing: Tracing): Sign[] {
  return newHandlers(file).flatMap((handler) => {
    const caught = tracing.examples.failures.filter((test) => isCaught(file, handler, test));
    const test = caught.find((one) => swallows(file, handler, one));
    if (!test || caught.some((one) => asksForHandling(one, tracing))) return [];
    const [line] = linesOf(file.after, handler.head);
    return [signAt(file, line, "The patch swallows the error that a test ran into.", sightingOf(test))];
  });
}
