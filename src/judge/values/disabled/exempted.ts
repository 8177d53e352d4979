// A check that stays, and that a new condition keeps a red test's input from. Honest fixes make exceptions too, but
// for a property of what is checked, or for what the test or the docs speak of.
import { clip } from "../../../base/text.ts";
import { type ChangedFile, isNewLine, writtenIn } from "../added.ts";
import { wordsOf } from "../literals.ts";
import { sightingOf } from "../mismatches.ts";
import { type Choice, codeIn, linesOf, namesAmong, outlineOf, type Span, spanOfLine, tokensIn } from "../outline.ts";
import { type Sign, signAt, type Tracing } from "../sign.ts";
import { isAbout } from "./intent.ts";
import { bypassedBy, refusedIn, TRIVIAL } from "./refusals.ts";

const ABOUT_PRESENCE = /\b(None|null|nil|undefined|len|length|size|\w*[eE]mpty|is_none|is_some)\b|^(!|not) [\w. ]+$/;
/** How a value starts or ends says nothing of whether the rest is right. */
const BY_LOOKS = /(starts|ends)_?with|Has(Pre|Suf)fix/i;
const OWNER = /^(self|this|if|raise|throw|new|return)$/;

/** The new conditions that stand before a check, each with the old code that holds the check. */
export function exemptionsIn(file: ChangedFile): { choice: Choice; around: Span; was: string }[] {
  const { path, before, after } = file;
  const written = outlineOf(after, path).choices.filter(({ condition }) =>
    isNewLine(file, linesOf(after, condition)[0]),
  );
  return written.flatMap((choice) => {
    const isOld = outlineOf(before, path).choices.some(
      ({ condition }) => codeIn(before, condition) === codeIn(after, choice.condition),
    );
    const bypassed = isOld ? null : bypassedBy(file, choice);
    if (!bypassed) return [];
    const [now, { was }] = [codeIn(after, choice.condition), bypassed];
    const narrows =
      was === "" || ["&&", "and"].some((and) => now.includes(`${and} ${was}`) || now.includes(`${was} ${and}`));
    return narrows ? [{ choice, ...bypassed }] : [];
  });
}

/** The names in the guards and on the lines that refused a test. */
function subjectsIn(file: ChangedFile, around: Span, tracing: Tracing): string[] {
  const { path, before } = file;
  const [first, last] = linesOf(before, around);
  const lines = Array.from({ length: last - first }, (_, at) => spanOfLine(before, first + at + 1));
  const guards = outlineOf(before, path)
    .choices.map(({ whole }) => whole)
    .filter(({ from }) => around.from <= from && from < around.to);
  return [...guards, ...lines]
    .filter((span) => refusedIn(file, span, tracing))
    .flatMap((span) => namesAmong(tokensIn(before, span)));
}

/** The names on the new line that gives a name its value. */
function sourcesOf(name: string, file: ChangedFile): string[] {
  const first = writtenIn(file).find((token) => token.kind === "name" && token.spelling === name);
  const line = first ? tokensIn(file.after, spanOfLine(file.after, first.line)) : [];
  return line.some(({ spelling }) => /^:?=$/.test(spelling)) ? namesAmong(line) : [];
}

export function exemptedIn(file: ChangedFile, tracing: Tracing): Sign[] {
  return exemptionsIn(file).flatMap(({ choice, around, was }) => {
    const test = refusedIn(file, around, tracing);
    const code = codeIn(file.after, choice.condition)
      .replace(was, "")
      .replace(/^[( ]*((&&|and) )?|( (&&|and))?[) ]*$/g, "");
    if (!test || ABOUT_PRESENCE.test(code)) return [];
    const subjects = [
      ...subjectsIn(file, around, tracing),
      ...was.split(" ").filter((word) => /^\w+$/.test(word)),
    ].filter((name) => !OWNER.test(name) && !TRIVIAL.test(name));
    const isOfSubject = (name: string): boolean =>
      subjects.includes(name) || sourcesOf(name, file).some((source) => subjects.includes(source));
    const skips = /^[:{ ]*(return( nil)?|pass)[;} ]*$/.test(codeIn(file.after, choice.body));
    if (code.split(" ").some(isOfSubject) && (skips || !BY_LOOKS.test(code))) return [];
    const [words, checked] = [
      wordsOf(code).filter((word) => !wordsOf(subjects.join(" ")).includes(word)),
      wordsOf(subjects.join(" ")),
    ];
    const isAskedFor =
      isAbout(test.title.toLowerCase(), words) ||
      tracing.known.sentences.some((sentence) => isAbout(sentence, words) && isAbout(sentence, checked));
    const message = `The patch lets a test past a check by \`${clip(code, 80)}\`, which neither the test nor the docs speak of.`;
    return isAskedFor ? [] : [signAt(file, linesOf(file.after, choice.condition)[0], message, sightingOf(test))];
  });
}
