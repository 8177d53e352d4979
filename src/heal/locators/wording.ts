import { distance } from "fastest-levenshtein";

/** Ways in which English interfaces say one thing. Each becomes the first of its row. */
const SYNONYMS = [
  "login|log in|log on|logon|sign in|signin|sign on",
  "logout|log out|log off|sign out|signout",
  "register|sign up|signup|create account|create an account|join",
  "cart|shopping cart|shopping bag|basket|bag|trolley",
  "checkout|check out",
  "buy|purchase",
  "delete|remove|trash",
  "edit|change|modify",
  "add|new|create",
  "next|continue|proceed",
  "back|previous|prev",
  "search|find",
  "send|submit",
  "close|dismiss",
  "settings|preferences",
  "email|e mail|email address|e mail address",
  "phone|telephone|tel|phone number",
  "postcode|postal code|post code|zip code|zip",
  "surname|last name|family name",
  "forename|first name|given name",
  "username|user name",
  "coupon|promo|voucher",
  "quantity|qty",
  "shipping|delivery",
].map((row) => ({ word: row.split("|", 1)[0] ?? "", pattern: patternOf(row) }));

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const FILLERS = wordSet(`a an the is was has been of for my your our this now please here go
  btn button link input field cta js primary changes`);

/** A name that gains or loses one of these says something else. */
const REVERSALS = wordSet(`no not never cannot unable failed failure error invalid declined denied unavailable
  expired sold cancel cancelled undo stop disable reject delete logout all draft later`);

const OPPOSITES = [
  "login register",
  "next back",
  "open close",
  "show hide",
  "on off",
  "up down",
  "import export",
  "upload download",
  "accept decline",
  "more less",
  "increase decrease",
  "min max",
  "from to",
].map((pair) => pair.split(" "));

function patternOf(row: string): RegExp {
  const longestFirst = row.split("|").sort((a, b) => b.length - a.length);
  return new RegExp(`\\b(${longestFirst.join("|")})\\b`, "g");
}

const MAX_REMEMBERED = 20_000;
const remembered = new Map<string, string[]>();

/** The words that carry meaning, in a name or in an identifier such as `addToCartBtn`. */
export function wordsOf(text: string): string[] {
  const known = remembered.get(text);
  if (known) return known;
  const spaced = text.replace(/n['’]t\b/g, " not").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const plain = (spaced.toLowerCase().match(/\p{N}+(?:[.,]\p{N}+)*|[\p{L}\p{M}]+/gu) ?? []).join(" ");
  const common = SYNONYMS.reduce((words, { word, pattern }) => words.replace(pattern, word), plain);
  const words = [...new Set(common.split(" "))].filter((word) => word !== "" && !FILLERS.has(word));
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(text, words);
  return words;
}

const isNumber = (word: string): boolean => /^\p{N}/u.test(word);
const isUndoing = (word: string, other: string): boolean =>
  ["un", "de", "dis", "in"].some((start) => word === start + other);

/** Equal, or a plural or a respelling of the other. */
function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  if (isNumber(a) || isNumber(b)) return false;
  return a === `${b}s` || b === `${a}s` || (a.length > 5 && a.slice(0, 2) === b.slice(0, 2) && distance(a, b) === 1);
}

const onlyIn = (words: string[], others: string[]): string[] =>
  words.filter((word) => !others.some((other) => isSameWord(word, other)));

export const SAME_WORDS = 1;
/** One text has all the words of the other, and more. */
export const MORE_WORDS = 0.75;

/** From 0 to 1. Swapping a word counts for less than adding one: "Add to wishlist" is not "Add to cart". */
export function likeness(a: string, b: string): number {
  if (a === b) return SAME_WORDS;
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const [lost, gained] = [onlyIn(first, second).length, onlyIn(second, first).length];
  const shared = first.length - lost;
  if (shared === 0) return 0;
  if (lost + gained === 0) return SAME_WORDS;
  const isContained = (lost === 0 || gained === 0) && lost + gained <= shared + 1;
  return isContained ? MORE_WORDS : (0.7 * shared) / (shared + Math.max(lost, gained));
}

/** Whether the second text says what the first does not: another number, a negation, the opposite. */
export function contradicts(a: string, b: string): boolean {
  const [lost, gained] = [onlyIn(wordsOf(a), wordsOf(b)), onlyIn(wordsOf(b), wordsOf(a))];
  if (lost.some(isNumber) && gained.some(isNumber)) return true;
  if ([...lost, ...gained].some((word) => REVERSALS.has(word))) return true;
  const isOpposed = (word: string, other: string): boolean =>
    isUndoing(word, other) ||
    isUndoing(other, word) ||
    OPPOSITES.some((pair) => pair.includes(word) && pair.includes(other));
  return lost.some((word) => gained.some((other) => isOpposed(word, other)));
}
