import { unique } from "../../base/lists.ts";
import type { Interpreted } from "../../languages/language.ts";
import { branchesAround, functionAround } from "../../syntax/forms.ts";
import { oncePer } from "../../syntax/once.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import { isArithmetic, replacing } from "./proposer.ts";

/** A larger number was chosen, not miscounted. If it is a limit, the `boundary` rule moves the boundary. */
const MAX_SMALL_NUMBER = 10;
const MAX_OTHER_TEXTS = 4;
const MAX_FELLOWS = 4;
const SHORT_TEXT = /^(["'])([^\\"'\n]{0,14})\1$/u;
/** Characters that are easily taken for one another. */
const MARK_GROUPS = ["()[]{}<>", ".,;:", "-_+", "01"];
/** Up to two characters with no letter or digit, as a separator or a bracket has. */
const MARK = /^(["'])([^\p{L}\d\\"']{0,2})\1$/u;

const marksIn = oncePer((scope: Tree): string[] =>
  descendantsOf(scope).flatMap(({ kind, text }) => (kind === "string" ? (MARK.exec(text)?.[2] ?? []) : [])),
);

/** A small number becomes one that is up to two away, or 0 or 1. */
export function smallNumber(node: Tree): Replacement[] {
  const value = /^(number|integer)$/.test(node.kind) && /^\d+$/.test(node.text) ? Number(node.text) : Number.NaN;
  if (!(value <= MAX_SMALL_NUMBER)) return [];
  const others = unique([value - 1, value + 1, value - 2, value + 2, 0, 1]);
  return replacing(node, others.filter((other) => other >= 0 && other !== value).map(String));
}

/** A separator or a bracket becomes a space, nothing, or another one of its function. */
export function smallText(node: Tree): Replacement[] {
  const [, quote, own] = (node.named && node.kind === "string" && MARK.exec(node.text)) || [];
  const scope = functionAround(node);
  if (!quote || !scope) return [];
  const others = unique([" ", "", ...marksIn(scope)]).filter((other) => other !== own);
  return replacing(
    node,
    others.slice(0, MAX_OTHER_TEXTS).map((other) => quote + other + quote),
  );
}

const isNumber = ({ kind, text }: Tree): boolean => /^(number|integer|float)$/.test(kind) && /^\d+(\.\d*)?$/.test(text);

const constantsIn = oncePer((scope: Tree): Tree[] =>
  descendantsOf(scope).filter(
    (node) => isNumber(node) || (node.named && node.kind === "string" && SHORT_TEXT.test(node.text)),
  ),
);

/** The constants of a node's kind in its function, nearest first. */
function fellowsOf(node: Tree): string[] {
  const fellows = constantsIn(functionAround(node) ?? node)
    .filter((other) => isNumber(other) === isNumber(node) && other.text !== node.text)
    .sort((one, other) => Math.abs(node.start - one.start) - Math.abs(node.start - other.start));
  return unique(fellows.map(({ text }) => text)).slice(0, MAX_FELLOWS);
}

/** A number further away, with a zero more or less, of the other sign, or another one of its function. */
export function otherNumber(node: Tree): Replacement[] {
  if (/^unary_/.test(node.kind) && node.text.startsWith("-")) return replacing(node, [node.text.slice(1).trim()]);
  if (!isNumber(node)) return [];
  const value = Number(node.text);
  const isWhole = !node.text.includes(".");
  const near = [...[1, 2, 3].flatMap((step) => [value - step, value + step]), 0, 1, 2, 10, value * 10, value / 10];
  const others = unique(near.map((other) => Number(other.toPrecision(12))))
    .filter((other) => other >= 0 && other !== value && (!isWhole || Number.isInteger(other)))
    .map((other) => (isWhole || !Number.isInteger(other) ? String(other) : other.toFixed(1)));
  const hasSign = /^unary_/.test(node.parent?.kind ?? "") || isArithmetic(node.parent ?? node);
  return replacing(node, [...others, ...fellowsOf(node), ...(hasSign ? [] : [`-${value === 0 ? 1 : node.text}`])]);
}

/** A short text loses a character, is turned around, changes its case or bracket, or becomes another of its function. */
export function otherText(node: Tree): Replacement[] {
  const [, quote, own] = (node.named && node.kind === "string" && SHORT_TEXT.exec(node.text)) || [];
  if (!quote || own === undefined || node.parent?.kind === "expression_statement") return [];
  const characters = [...own];
  const others = unique([
    ...characters.map((_, at) => characters.toSpliced(at, 1).join("")),
    ...(characters.length === 2 ? [characters.toReversed().join("")] : []),
    own.toLowerCase(),
    own.toUpperCase(),
    ...(MARK_GROUPS.find((group) => characters.length === 1 && group.includes(own)) ?? []),
  ]).filter((other) => other !== own);
  return replacing(node, [...others.map((other) => quote + other + quote), ...fellowsOf(node)]);
}

/** One way of saying "nothing" for another, where a function returns early. */
export function otherEmpty(node: Tree, { empties }: Interpreted): Replacement[] {
  const own = node.text.replace("''", '""');
  if (node.parent?.kind !== "return_statement" || !empties.includes(own)) return [];
  const isEarly = branchesAround(node).some(({ condition }) => functionAround(condition) === functionAround(node));
  return replacing(node, isEarly ? empties.filter((other) => other !== own) : []);
}
