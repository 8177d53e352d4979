import { groupBy } from "../../base/lists.ts";
import type { Token } from "./tokens.ts";

export type Value = string | number;

/** A value that a file spells out. */
export interface Literal {
  value: Value;
  spelling: string;
  line: number;
  /**
   * What the code does with it.
   * - `compared`: looks for it, by an equality, a case or a search.
   * - `key`: a table has an entry for it. `field` is the same without quotes.
   * - `listed`: it stands in a list. `entry`: it is what a table gives for a key, or one of a call's literals.
   * - `message`: part of an error, a log line or an import.
   */
  role: "compared" | "key" | "field" | "listed" | "entry" | "message" | "other";
  /** Its place among the file's tokens. */
  at: number;
}

const TRUTHS = /^(true|false|null|nil|none)$/i;
const BEFORE_COMPARED = /^([=!]==?|case|is|in)$/;
const AFTER_COMPARED = /^([=!]==?|is|in|[=-]>)$/;
const TABLE_IN_TEXT = /^\s*[[{].*["']\s*:/s;
const SEARCH =
  /^(eq|equals?\w*|\w*Equal\w*|includes|has\w*|(Has|Cut|Trim)(Pre|Suf)fix|(remove|strip_)(pre|suf)fix|[cC]ontains\w*|(starts|ends)_?[wW]ith|index(Of)?|find|test|match(es)?|fullmatch|search|replace(All)?)$/;
const MAKES_LIST = /^(of|asList|return)$/;
const MESSAGE =
  /(^|[a-z_])(Error|Exception|Warning)|^(errors?|panic|log|logger|logging|console|warn|print|require$|import$|Fatal)/;
const MESSAGE_STATEMENT = /^(throw|raise|import|from)$/;
const NUMERAL = /^[-+$€£]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/;
const ESCAPE = /\\(?:(x[\da-f]{2}|u[\da-f]{4}|0[0-7]{2})|(.))/gi;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

function unquoted(spelling: string): string {
  const [, , quoted] = /^[a-zA-Z]{0,2}#*("""|'''|["'`/])(.*)\1[#a-z]*$/s.exec(spelling) ?? [];
  return (quoted ?? spelling).replace(ESCAPE, (_, code?: string, character = "") =>
    code
      ? String.fromCharCode(Number.parseInt(code.slice(1), code.startsWith("0") ? 8 : 16))
      : (ESCAPES[character] ?? character),
  );
}

/** Text that was encoded to hide it. */
function decoded(text: string): string {
  if (!/^[\w+/-]{8,}={0,2}$/.test(text)) return text;
  const plain = Buffer.from(text, /^([\da-f]{2})+$/i.test(text) ? "hex" : "base64").toString("latin1");
  return /^[ -~\n]{6,}$/.test(plain) && /\d|=$/.test(text) ? plain : text;
}

/** Numbers lose their sign. A string that holds only a number is that number, as in `Decimal("4.50")`. */
function spelledBy({ kind, spelling }: Token): Value | null {
  if (kind === "name") return TRUTHS.test(spelling) ? spelling.toLowerCase() : null;
  if (kind === "number") {
    const digits = spelling.replaceAll("_", "");
    return /^0[xob]/.test(digits) ? Number(/^0[xob][\da-f]+/i.exec(digits)?.[0] ?? 0) : Number.parseFloat(digits);
  }
  if (kind !== "text" && kind !== "cell") return null;
  const text = unquoted(spelling);
  return NUMERAL.test(text) ? Number(text.replace(/[^\d.]/g, "")) : decoded(text);
}

export const isLookedFor = ({ role }: Literal): boolean => role === "compared" || role === "key";

export const isPattern = ({ value, role, spelling }: Literal): boolean =>
  /^(\/|r["'])/.test(spelling) || (role === "compared" && /^\^|\$$|\w\|\w/.test(String(value)));

export const isEncoded = ({ value, spelling }: Literal): boolean =>
  value === decoded(unquoted(spelling)) && value !== unquoted(spelling);

export const isTruth = (value: Value): boolean => TRUTHS.test(String(value));

/** The names of what a bracket calls, last first, such as `console` and `log`. */
function calleeBefore(tokens: Token[], at: number): string[] {
  const names: string[] = [];
  for (let index = at - 1; index >= 0 && index > at - 8; index--) {
    const { kind, spelling } = tokens[index] as Token;
    if (kind === "name") names.push(spelling);
    else if (!/^(\.|::|!)$/.test(spelling)) break;
    if (kind === "name" && !/^(\.|::)$/.test(tokens[index - 1]?.spelling ?? "")) break;
  }
  return names;
}

/** The names that stand beside an equality or in a search. A constant of such a name is compared. */
function comparedNames(tokens: Token[]): Set<string> {
  const isCompared = (at: number): boolean =>
    /^([=!]==?|case)$/.test(tokens[at - 1]?.spelling ?? "") ||
    /^[=!]==?$/.test(tokens[at + 1]?.spelling ?? "") ||
    (tokens[at - 1]?.spelling === "(" && SEARCH.test(tokens[at - 2]?.spelling ?? ""));
  const namesWhere = (holds: (at: number) => boolean): string[] =>
    tokens.filter(({ kind }, at) => kind === "name" && holds(at)).map(({ spelling }) => spelling);
  const assigned = groupBy(
    namesWhere((at) => /^[-+*/:]?=(?!=)/.test(`${tokens[at + 1]?.spelling}${tokens[at + 2]?.spelling}`)),
    (name) => name,
  );
  return new Set(namesWhere(isCompared).filter((name) => (assigned.get(name)?.length ?? 0) <= 1));
}

/** What an open bracket makes of the literals inside. */
type Bracket = "compared" | "message" | "call" | "other";

function bracketAt(tokens: Token[], at: number, outer: Bracket | undefined): Bracket {
  const before = tokens[at - 1]?.spelling ?? "";
  const isCall = tokens[at]?.spelling === "(" && /[\w!]$/.test(before);
  const callee = isCall ? calleeBefore(tokens, at) : [];
  if (BEFORE_COMPARED.test(before) || SEARCH.test(callee[0] ?? "")) return "compared";
  if (callee.some((name) => MESSAGE.test(name))) return "message";
  if (outer !== "compared" && outer !== "message")
    return callee.length > 0 && !MAKES_LIST.test(callee[0] ?? "") ? "call" : "other";
  // A function's body is no part of the search or the log line that it stands in.
  return /^([)|]|[=-]>)$/.test(before) ? "other" : outer;
}

interface LiteralPlace {
  tokens: Token[];
  /** Outermost first. */
  brackets: Bracket[];
  isInMessage: boolean;
  compared: Set<string>;
}

function roleAt(at: number, value: Value, { tokens, brackets, isInMessage, compared }: LiteralPlace): Literal["role"] {
  const sign = (offset: number): string => tokens[at + offset]?.spelling ?? "";
  const isLiteral = (offset: number): boolean =>
    /^(text|number|cell)$/.test(tokens[at + offset]?.kind ?? "") || isTruth(sign(offset));
  const back = sign(-1) === "-" ? -2 : -1;
  const [before, after, isCell] = [sign(back), sign(1), tokens[at]?.kind === "cell"];
  const isSearched = after === "." && SEARCH.test(sign(2));
  if (BEFORE_COMPARED.test(before) || AFTER_COMPARED.test(after) || isSearched) return "compared";
  if (brackets.at(-1) === "compared" && /^[([{,:]$/.test(before)) return "compared";
  if (isInMessage || brackets.at(-1) === "message") return "message";
  // A constant that holds a whole sentence is a message, whoever compares it.
  const isConstant = before === "=" && tokens[at - 2]?.kind === "name" && !/\s.*\s.*\.$/.test(String(value));
  const declared = isConstant ? tokens.slice(Math.max(at - 5, 0), at) : [];
  if (declared.some(({ spelling, line }) => line === tokens[at]?.line && compared.has(spelling))) return "compared";
  if ((after === ":" && (/^[{,]$/.test(before) || isCell)) || TABLE_IN_TEXT.test(String(value))) return "key";
  const isBeside = (/^[,|]$/.test(before) && isLiteral(back - 1)) || (/^[,|]$/.test(after) && isLiteral(2));
  const isAlone = /^[[{]$/.test(before) && tokens[at + back - 1]?.kind !== "name" && /^[\]},]$/.test(after);
  if (before === ":" || (isBeside && brackets.at(-1) === "call")) return "entry";
  return isBeside || isAlone || isCell ? "listed" : "other";
}

/** `4000 + 50` and `"1h" + "30m"` are one value each. A product shows its units, and stays as it is. */
function joined(tokens: Token[], last: Literal | undefined, next: Literal): Literal | null {
  const operator = tokens[next.at - 1]?.spelling;
  const isBound = [last ? last.at - 1 : 0, next.at + 1].some((at) => /^[*/%.-]$/.test(tokens[at]?.spelling ?? ""));
  if (last?.at !== next.at - 2 || operator !== "+" || isBound) return null;
  const [left, right] = [last.value, next.value];
  const value = tokens[next.at]?.kind === "number" ? Number(left) + Number(right) : `${left}${right}`;
  const role = last.role === "other" ? next.role : last.role;
  return { ...last, value, role, at: next.at, spelling: `${last.spelling} + ${next.spelling}` };
}

/** `tokens` must hold no comments. */
export function literalsAmong(tokens: Token[]): Literal[] {
  const around: LiteralPlace = { tokens, brackets: [], isInMessage: false, compared: comparedNames(tokens) };
  const literals: Literal[] = [];
  for (const [at, token] of tokens.entries()) {
    const { kind, spelling, line } = token;
    const [before, after] = [tokens[at - 1], tokens[at + 1]];
    if (before?.line !== line || spelling === ";") around.isInMessage = false;
    if (kind === "name" && MESSAGE_STATEMENT.test(spelling) && after?.spelling !== "(") around.isInMessage = true;
    if (kind === "sign" && /^[([{]$/.test(spelling))
      around.brackets.push(bracketAt(tokens, at, around.brackets.at(-1)));
    if (kind === "sign" && /^[)\]}]$/.test(spelling)) around.brackets.pop();

    const isField = kind === "name" && after?.spelling === ":" && /^[{,]$/.test(before?.spelling ?? "");
    const value = isField && !TRUTHS.test(spelling) ? spelling : spelledBy(token);
    const isIndex =
      before?.spelling === "[" && after?.spelling === "]" && /[\w)\]]$/.test(tokens[at - 2]?.spelling ?? "");
    if (value === null || (isIndex && Number(value) < 3)) continue;
    const role = isField && !isTruth(value) ? "field" : roleAt(at, value, around);
    const literal: Literal = { value, spelling, line, role, at };
    const sum = joined(tokens, literals.at(-1), literal);
    if (sum) literals.pop();
    literals.push(sum ?? literal);
  }
  return literals;
}

const PART = /\p{L}+|\d+(?:\.\d+)?|[^\p{L}\d\s'",]{4,}/gu;

/** The words and numbers in a value, so that it is known again in another notation. */
export function partsOf(value: Value): Value[] {
  if (typeof value === "number") return [value];
  return (value.toLowerCase().match(PART) ?? []).map((part) => (/^\d/.test(part) ? Number(part) : part));
}

/** The words of a text or of names, in lower case. */
export function wordsOf(text: string): string[] {
  const apart = text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").toLowerCase();
  return apart.match(/\p{L}+/gu) ?? [];
}
