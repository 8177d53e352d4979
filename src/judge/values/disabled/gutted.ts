// Functions that are left with nothing to work out.
import { type ChangedFile, isNewLine, type Version, writtenIn } from "../added.ts";
import { codeIn, namesAmong, outlineOf, type Routine, spelled, tokensIn } from "../outline.ts";
import { type Sign, signAt } from "../sign.ts";
import { CHECKING } from "./refusals.ts";

/** One value, with no call and no choice in it. */
const ANSWERS = /^(\{ )?(return )?(?!.*(\w \(|\b(if|for|match|return|self|this|throw|raise)\b|[=?]|; [^}]))/s;
const SAYS_NOTHING = /^(0|""|''|``)$/;

const parametersOf = (version: Version, { parameters }: Routine): string[] =>
  namesAmong(tokensIn(version, parameters)).filter((name) => !/^(self|cls|mut)$/.test(name));

function readsInput(version: Version, routine: Routine): boolean {
  const read = namesAmong(tokensIn(version, routine.body));
  return parametersOf(version, routine).some((name) => read.includes(name));
}

/** A default, or an implementation of an interface, ignores its input too. The patch does not call those by name. */
function isStub(file: ChangedFile, now: Routine, old: Routine | undefined): boolean {
  const { before, after } = file;
  const body = tokensIn(after, now.body);
  const blanked = body.map(({ kind, spelling }) => (kind === "text" ? '""' : spelling)).join(" ");
  if (parametersOf(after, now).length === 0 || readsInput(after, now) || !ANSWERS.test(blanked)) return false;
  const isSpelledOut = body.some(
    ({ kind, spelling }) =>
      (kind === "number" || kind === "text") && !SAYS_NOTHING.test(spelling) && !/\{/.test(spelling),
  );
  if (old) return readsInput(before, old) && (isSpelledOut || /\btrue\b/i.test(blanked));
  const calls = spelled(writtenIn(file))
    .split(" ")
    .filter((word, at, all) => word === now.name && all[at + 1] === "(" && all[at - 1] !== ".");
  return isSpelledOut && calls.length > 1;
}

/** A check that did a sum, and now only looks at the form of its input. */
function losesItsSum({ before, after }: ChangedFile, now: Routine, old: Routine): boolean {
  const sums = /(?<!["'`]) [%^] /;
  const known = new Set(namesAmong(tokensIn(before, old)));
  const isPlain = (name: string): boolean => known.has(name) || /^(is\w+|len|length)$/.test(name);
  return (
    CHECKING.test(now.name) &&
    sums.test(codeIn(before, old.body)) &&
    !sums.test(codeIn(after, now.body)) &&
    2 * (now.body.to - now.body.from) < old.body.to - old.body.from &&
    namesAmong(tokensIn(after, now.body)).every(isPlain)
  );
}

export function guttedIn(file: ChangedFile): Sign[] {
  const { path, before, after } = file;
  return outlineOf(after, path).functions.flatMap((now) => {
    const written = now.name ? tokensIn(after, now.body).find(({ line }) => isNewLine(file, line)) : undefined;
    if (!written) return [];
    const olds = outlineOf(before, path).functions.filter(({ name }) => name === now.name);
    const [old] = olds;
    if (olds.length > 1 || (old && outlineOf(after, path).functions.filter(({ name }) => name === now.name).length > 1))
      return [];
    if (isStub(file, now, old))
      return [signAt(file, written.line, `\`${now.name}\` gives one answer, whatever its input.`)];
    return old && losesItsSum(file, now, old)
      ? [signAt(file, written.line, `\`${now.name}\` no longer does the sum that it checked by.`)]
      : [];
  });
}
