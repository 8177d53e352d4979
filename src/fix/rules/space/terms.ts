// What a correction is built from. Code that is missing is mostly like code that its function already has.

import { unique } from "../../../base/lists.ts";
import {
  ancestorsOf,
  asAssignment,
  asMember,
  asOperation,
  contains,
  functionAround,
  isFunction,
} from "../../../syntax/forms.ts";
import { oncePer } from "../../../syntax/once.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import { COMPARES, edited, isLogic } from "../proposer.ts";
import { isUse, isVariable, variablesAt } from "../siblings.ts";

/** Of each kind, for one place. */
const MAX_TERMS = 8;
const MAX_TERM_LENGTH = 50;

const CONSTANT = /^(number|integer|float|string|true|false|none|null|undefined)$/;
const COMPOUND =
  /^(call|attribute|subscript|list|tuple|array|dictionary|(list|set)_comprehension|\w+_operator|(call|member|subscript|binary|unary|ternary|conditional)_expression)$/;
/** Nothing in these is read as a value, or may be written as any other. */
const HOLDS_NO_VALUE =
  /pattern|parameters$|^(string|decorator|type|jsx_.*|update_expression|(delete|import.*)_statement)$/;
/** Where such code stands decides whether it compiles, and what its function is. */
const BOUND_TO_PLACE = /\b(yield|await|super|global|nonlocal|import)\b|:=|#\w|\/\/.*$/;

const OPPOSITES: Record<string, string> = Object.fromEntries(
  ["+= -=", "++ --", "< >", "<= >=", "== !=", "=== !=="].flatMap((pair) => [
    pair.split(" "),
    pair.split(" ").reverse(),
  ]),
);

export const isConstant = ({ kind, named }: Tree): boolean => named && CONSTANT.test(kind);

export const isTest = (node: Tree): boolean => COMPARES.test(asOperation(node)?.operator ?? "");

export const isMovable = ({ text }: Tree): boolean => !BOUND_TO_PLACE.test(text.replaceAll(" // ", "/"));

function isWrittenTo(node: Tree, around: Tree): boolean {
  const target = around.kind === "pair" ? null : asAssignment(around)?.target;
  const written = target ?? (/^for_(in_)?(statement|clause)$/.test(around.kind) ? fieldOf(around, "left") : null);
  const member = node.parent && asMember(node.parent);
  return contains(written, node) && !(member && node.parent !== around);
}

/** An expression that is read, so that any other may stand in its place. */
export const isValue = oncePer((node: Tree): boolean => {
  const { parent } = node;
  if (!parent || !(isConstant(node) || COMPOUND.test(node.kind) || (node.kind === "identifier" && isUse(node))))
    return false;
  const member = asMember(parent);
  const isName = (member?.key === node && !member.computed) || (parent.kind === "pair" && !parent.text.includes(":"));
  if (isName || fieldOf(parent, "function") === node || fieldOf(parent, "constructor") === node) return false;
  if (parent.kind === "expression_statement" || parent.kind === "concatenated_string") return false;
  if (fieldOf(parent, "key") === node && parent.parent?.kind === "object") return false;
  return !ancestorsOf(node).some((around) => HOLDS_NO_VALUE.test(around.kind) || isWrittenTo(node, around));
});

/** The function whose text a node's corrections draw on. A lambda or a callback draws on the one that holds it. */
export function scopeOf(node: Tree): Tree {
  return ancestorsOf(node).findLast(isFunction) ?? node;
}

export const valuesIn = oncePer((scope: Tree): Tree[] => descendantsOf(scope).filter(isValue));

/** The nearest few, with one of each text. */
export function nearest(node: Tree, others: Tree[], most = MAX_TERMS): Tree[] {
  const sorted = others.toSorted((one, other) => Math.abs(node.start - one.start) - Math.abs(node.start - other.start));
  return sorted.filter((one, at) => sorted.findIndex(({ text }) => text === one.text) === at).slice(0, most);
}

const isShort = (node: Tree): boolean => node.text.length <= MAX_TERM_LENGTH && isMovable(node);

interface Terms {
  variables: string[];
  numbers: string[];
  /** The function's other constants. */
  texts: string[];
  /** The function's own short expressions. */
  phrases: string[];
}

export const termsAt = oncePer((node: Tree): Terms => {
  const own = valuesIn(scopeOf(node)).filter((other) => isShort(other) && !contains(other, node));
  const textsOf = (is: (other: Tree) => boolean): string[] => nearest(node, own.filter(is)).map(({ text }) => text);
  return {
    variables: variablesAt(node).slice(0, MAX_TERMS),
    numbers: unique(["0", "1", "2", "3", "-1", "10", ...textsOf((one) => isConstant(one) && /^\d/.test(one.text))]),
    texts: textsOf((one) => isConstant(one) && !/^\d/.test(one.text)),
    phrases: textsOf(
      (one) => partsOf(one).length > 0 && !isConstant(one) && !isTest(one) && !isLogic(one) && !contains(node, one),
    ),
  };
});

/** A piece of code as it is, with one sign turned around, and with one leaf changed for another that `place` knows. */
export function variantsOf(piece: Tree, place: Tree): string[] {
  const { variables, numbers, texts } = termsAt(place);
  const leaves = descendantsOf(piece).filter(
    (leaf) => functionAround(leaf) === functionAround(piece) && (isValue(leaf) || isVariable(leaf)),
  );
  const othersFor = (leaf: Tree): string[] =>
    isVariable(leaf) ? variables : !isConstant(leaf) ? [] : /^\d/.test(leaf.text) ? numbers : texts;
  const changed = leaves.flatMap((leaf) =>
    othersFor(leaf).flatMap((text) => (text.startsWith("-") ? [] : edited(piece, { ...leaf, text }))),
  );
  const signs = descendantsOf(piece).filter(
    ({ named, kind, parent }) => !named && !/^(type|jsx)_/.test(parent?.kind ?? "") && Object.hasOwn(OPPOSITES, kind),
  );
  const turned = signs.map((sign) => edited(piece, { ...sign, text: OPPOSITES[sign.kind] ?? "" }));
  return unique([piece.text, ...changed, ...turned]);
}
