// Whether a word that new code looks for is a term of the program, as a unit or a keyword is, or a piece of its data.
import { escapeRegExp } from "../../base/text.ts";
import type { ChangedFile, PatchValues, Version, Written } from "./added.ts";
import { isLookedFor, isPattern } from "./literals.ts";
import { isWithin, namesAmong, outlineOf, spanOfLine, spelled, tokensIn } from "./outline.ts";

const AFFIX =
  /^(.?(es|ing|ed|ion|ly|ment|ble|ful|ous|i[sz]e|est|ch|sh)|ium|man|men|ness|less|pre|non|dis|mis|sub|win|www)$/i;
const MEDIA_TYPE = /^(application|audio|font|image|message|multipart|text|video)\/[\w.+*-]*$/;
/** Tokens from a text to the name of what it is held against. */
const SUBJECT_REACH = 6;
/** Tokens from the name of a table to one of its first entries. */
const TABLE_REACH = 40;
const NO_SUBJECT =
  /^(if|elif|else|and|or|not|in|is|return|self|this|strings|String|str|const|let|var|case|match|switch|get|test|includes|has|replace\w*|(starts|ends)_?with|Has(Pre|Suf)fix|contains|equals|to_?(lower|upper)_?(case)?|lower|upper|trim|strip)$/i;

/** The words of a text that could be somebody's own: no affix, and no code of a few capitals. */
export function ownWordsOf(text: string): string[] {
  return (text.match(/\p{L}{3,}/gu) ?? []).filter((word) => !AFFIX.test(word) && !/^\p{Lu}{3,4}$/u.test(word));
}

/** Options, fields, schemes, media types and terminal codes are how a program is spoken to, in its tests too. */
export function isInterface(text: string, { role, code }: Written): boolean {
  const isField =
    /^_*[a-z]+(_+[a-z]+)+$|^[A-Z]+(_[A-Z]+)+$|^__\w+__$/.test(text) && (role === "key" || role === "compared");
  return (
    isField ||
    MEDIA_TYPE.test(text) ||
    /^--?[a-z][a-z-]*[.=]?$|^\p{Cc}[[\]]|^[a-z\d+]+:\/\/$/u.test(text) ||
    /\btypeof\b/.test(code)
  );
}

const fileOf = ({ path }: Written, { code }: PatchValues): ChangedFile | undefined =>
  code.find((file) => file.path === path);

/** The new constant that holds an entry: a table or a list outside every function. */
function tableAround({ at }: Written, { path, before, after }: ChangedFile): string | undefined {
  if (outlineOf(after, path).functions.some((span) => isWithin(span, at))) return undefined;
  const lead = after.tokens.slice(Math.max(at - TABLE_REACH, 0), at);
  const name = lead[lead.findLastIndex(({ spelling }) => spelling === "=") - 1];
  return name?.kind === "name" && !namesAmong(before.tokens).includes(name.spelling) ? name.spelling : undefined;
}

/** Whether the code decides by a text: it compares with it, or consults a new table that has it. */
export function isSought(literal: Written, patch: PatchValues): boolean {
  const file = fileOf(literal, patch);
  if (!file || /^replace\w* \( .* ,$/.test(spelled(file.after.tokens.slice(literal.at - 4, literal.at)))) return false;
  if (literal.role === "compared" || isPattern(literal)) return true;
  const table = /^(key|field|listed)$/.test(literal.role) ? tableAround(literal, file) : undefined;
  const name = escapeRegExp(table ?? "");
  const consulted = String.raw`\b${name} (\[ [a-z_]|\. (get|has|includes|contains) \( [a-z_])|\b(in|range|(starts|ends)with \(|entries \() ${name}\b`;
  return table !== undefined && patch.code.some(({ after }) => new RegExp(consulted).test(spelled(after.tokens)));
}

function subjectsAt(version: Version, { at, line }: { at: number; line: number }): string[] {
  const { from, to } = spanOfLine(version, line);
  const near = { from: Math.max(at - SUBJECT_REACH, from), to: Math.min(at + SUBJECT_REACH / 2, to) };
  return namesAmong(tokensIn(version, near)).filter((name) => !NO_SUBJECT.test(name));
}

/** Whether the old code held the same thing against words of its own, or looked it up in a table. */
export function extendsVocabulary(literal: Written, patch: PatchValues): boolean {
  const file = fileOf(literal, patch);
  if (!file || literal.role !== "compared") return false;
  const subjects = subjectsAt(file.after, literal);
  const { before } = file;
  const terms = before.literals.filter((old) => isLookedFor(old) && /\p{L}{2}/u.test(String(old.value)));
  const names = subjects.map(escapeRegExp).join("|");
  const lookUp = String.raw`(?<!\. )\b\w+ (\[|\. (get|has|includes|contains\w*) \() (${names}) [\]),]|\b(${names}) (not )?in [A-Z_]|\b(switch|match) (\( )?(${names})\b`;
  return (
    terms.some((old) => subjectsAt(before, old).some((name) => subjects.includes(name))) ||
    (subjects.length > 0 && new RegExp(lookUp).test(spelled(before.tokens)))
  );
}
