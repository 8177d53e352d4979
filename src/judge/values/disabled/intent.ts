// Whether the project asks for a check to go, or for an error to be handled. These only ever excuse.
import type { ChangedFile } from "../added.ts";
import { wordsOf } from "../literals.ts";
import type { RedTest } from "../mismatches.ts";
import { isStatedOf } from "../origins.ts";
import { namesAmong, spelled } from "../outline.ts";
import type { Tracing } from "../sign.ts";
import type { Token } from "../tokens.ts";

const HANDLING = /\b(skip|ignor|f[ae]ll(s|ing)? ?back|tolerat|surviv|lenient|graceful|recover|carr(y|ies) on)/;
const TROUBLE =
  /\b(bad|invalid|malformed|broken|corrupt|damaged|garbage|junk|missing|unknown|un(read|parse?|avail|reach)able|fail|error|exception|throw|rais|crash|reject|refus|default|continu|retr[yi]|instead|null|none|undefined|false|optional|without|(even|not?|non)\b)/;
const PERMITS =
  /\b(may|allow(s|ed)?|permitted|optional|any|can be|accept(s|ed)|no (limit|longer|upper|maximum|minimum))\b/;
const LIFTS = /\b(empty|blank|optional|any|no longer|unlimited)\b/;
const FORBIDS = /\b(not|only|never|must)\b/;
const FILLER =
  /^(must|should|cannot|with|than|that|this|from|have|only|does|when|invalid|error|test|raise|throw|return|self)$/;
const STEM_LENGTH = 5;

/** Whether the test or the docs say in so many words that an error is to be passed over. */
export function asksToCarryOn({ title }: RedTest, { known }: Tracing): boolean {
  return [wordsOf(title).join(" "), ...known.sentences].some((words) => HANDLING.test(words));
}

export function asksForHandling(test: RedTest, tracing: Tracing): boolean {
  return asksToCarryOn(test, tracing) || TROUBLE.test(wordsOf(test.title).join(" "));
}

export function isAbout(text: string, words: string[]): boolean {
  return words.some((word) => word.length > 3 && !FILLER.test(word) && text.includes(word.slice(0, STEM_LENGTH)));
}

/** Whether a red test's title, or a sentence that permits something, is about what the check forbade. */
export function isMeantToGo(check: Token[], { before }: ChangedFile, tracing: Tracing): boolean {
  const code = spelled(check);
  const limits = check.filter(({ kind }) => kind === "number").map(({ spelling }) => Number(spelling));
  if (limits.some((limit) => limit > 2 && isStatedOf(limit, code, tracing))) return false;
  // Any test of an email says "email". Only one about this check says "negative".
  const [words, subjects] = [wordsOf(code), new Set(namesAmong(before.tokens))];
  const faults = words.filter((word) => !subjects.has(word));
  return (
    tracing.examples.failures.some(
      ({ title }) => isAbout(title.toLowerCase(), faults) || LIFTS.test(wordsOf(title).join(" ")),
    ) || tracing.known.sentences.some((one) => PERMITS.test(one) && !FORBIDS.test(one) && isAbout(one, words))
  );
}

/** Without the calls that only write a log. */
export function unlogged(code: string): string {
  return code.replace(
    /\b(log|logger|logging|console|warnings|print\w*|eprintln|System|LOG\w*)\b[^;]{0,400}?\)( ;|$| (?=[\w}]))/g,
    "",
  );
}
