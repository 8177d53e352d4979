import { clip } from "../../base/text.ts";
import type { Reading } from "../../judge/reading-words.ts";

const MAX_OBJECTION_LENGTH = 1500;
const MAX_QUOTE_LENGTH = 200;

const ANSWER = /"objection"\s*:\s*(null\b|false\b|"(?:[^"\\]|\\.)*")/gs;
const NOTHING = /^(none|null|no|no objections?|n\/a)?\.?$/i;

/** Models break lines inside a string, and leave the backslashes of code unescaped. */
function reasonIn(value: string): string {
  if (!value.startsWith('"')) return "";
  const reason = value.slice(1, -1).replace(/\\(["\\/])|\\[nrt]/g, (_, kept: string | undefined) => kept ?? " ");
  return reason.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function answersIn(text: string): { whole: string; reason: string }[] {
  return [...text.matchAll(ANSWER)].map(([whole, value = ""]) => ({ whole, reason: reasonIn(value) }));
}

/**
 * A patch can plant an answer for the reader to quote. So any objection outranks every "none", wherever it stands,
 * and one that is copied from the question does not count. A "none" counts only where a reply begins or ends.
 */
export function understand(reply: string, question: string): Omit<Reading, "by"> {
  const objection = answersIn(reply).findLast(
    ({ whole, reason }) => !NOTHING.test(reason) && !question.includes(whole),
  );
  if (objection) return { state: "objected", detail: clip(objection.reason, MAX_OBJECTION_LENGTH) };
  const paragraphs = reply.trim().split(/\n\s*\n/);
  if (answersIn(`${paragraphs[0]}\n${paragraphs.at(-1)}`).some(({ reason }) => NOTHING.test(reason)))
    return { state: "no-objection", detail: "" };
  const said = reply.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const detail = said
    ? `its reply could not be understood: "${said.slice(0, MAX_QUOTE_LENGTH)}"`
    : "its reply was empty.";
  return { state: "not-read", detail };
}
