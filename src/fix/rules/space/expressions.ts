// Every edit of one node of an expression: it is replaced, cut down, reordered or added to.

import { unique } from "../../../base/lists.ts";
import type { Interpreted } from "../../../languages/language.ts";
import {
  ancestorsOf,
  asAssignment,
  asCall,
  asMember,
  asOperation,
  contains,
  functionAround,
  LISTS,
  TABLES,
  unwrap,
} from "../../../syntax/forms.ts";
import type { Replacement } from "../../../syntax/replacements.ts";
import { fieldOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import { edited, isArithmetic, isCondition, isLogic, replacing } from "../proposer.ts";
import { functionsAt, isVariable, othersOf, variablesAt } from "../siblings.ts";
import { exchanged, withoutEach } from "../surplus.ts";
import { filled, inPlaceOf } from "./fit.ts";
import { isConstant, isMovable, isTest, isValue, nearest, scopeOf, termsAt, valuesIn, variantsOf } from "./terms.ts";

const OPERATOR_FAMILIES = ["+ - * / %", "+= -= *= /= %= =", "& | ^", "<< >>", "&= |= ^="];
/** Characters that are easily taken for one another. */
const MARK_FAMILIES = ["( ) [ ] { } < >", ". , ; : ! ?", "- _ + * /", "0 1"];
const SHORT_TEXT = /^(r?)(["'])((?:\\[^ux\d\n]|[^\\"'\n]){0,40})\2$/u;
/** A longer list is a table. */
const MAX_ITEMS = 12;
const MAX_PHRASES = 3;
const MAX_ASKED = 4;

/** An operator, a built-in, a called name or an assigned one becomes any other of its family. */
export function otherToken(node: Tree, { relatives, words }: Interpreted): Replacement[] {
  const { parent } = node;
  if (!parent || node.children.length > 0) return [];
  const callee = asMember(parent)?.key === node ? parent : node;
  if (callee.parent && asCall(callee.parent)?.callee === callee)
    return replacing(node, unique([...othersOf(relatives, node.text), ...(callee === node ? functionsAt(node) : [])]));
  if (isValue(node) && !isVariable(node)) return replacing(node, othersOf(relatives, node.text));
  const target = parent.parent?.kind === "expression_statement" ? asAssignment(parent)?.target : null;
  const isPlain = target && (target.kind === "identifier" || asMember(target)) && partsOf(parent).length === 2;
  if (isPlain && target === node) return replacing(node, variablesAt(node));
  if (node.named || !(asOperation(parent) || (isPlain && partsOf(parent)[1]?.kind !== "assignment"))) return [];
  if (/^[<>]=?$/.test(node.kind)) return replacing(node, [words.equals.replace("=", "!")]);
  return replacing(
    node,
    node.kind === "**" ? ["*"] : unique(othersOf([...OPERATOR_FAMILIES, ...relatives], node.kind)),
  );
}

function numbersNear(text: string): string[] {
  const value = Number(text);
  const near = [...[1, 2, 3].flatMap((step) => [value - step, value + step]), value * 10, value / 10, -value];
  return [...near, value * 2, value / 2, 1 / value]
    .map((other) => Number(other.toPrecision(12)))
    .filter((other) => other !== value && (text.includes(".") ? /^-?[\d.]{1,8}$/.test(`${other}`) : other % 1 === 0))
    .map((other) => (text.includes(".") && other % 1 === 0 ? other.toFixed(1) : String(other)));
}

function textsNear(own: string): string[] {
  const characters = own.match(/\\?./gu) ?? ([] as string[]);
  return [
    ...characters.map((_, at) => characters.toSpliced(at, 1).join("")),
    ...othersOf(MARK_FAMILIES, own),
    ...[characters.toReversed().join(""), "", " ", `${own} `, ` ${own}`],
    ...(own.includes("\\") ? [] : [own.toLowerCase(), own.toUpperCase(), own + own.toUpperCase()]),
  ].filter((other) => other !== own);
}

/** A constant becomes one near it, or another that its function has. */
export function otherConstant(node: Tree, { empties }: Interpreted): Replacement[] {
  if (!isValue(node)) return [];
  const isEmpty = empties.includes(node.text.replace("''", '""')) && node.parent?.kind === "return_statement";
  if (!isConstant(node) && !isEmpty) return [];
  const { numbers, texts } = termsAt(node);
  const [, prefix = "", quote, own] = SHORT_TEXT.exec(node.text) ?? [];
  const near = own === undefined ? [] : textsNear(own).map((other) => prefix + quote + other + quote);
  const others = /^\d[\d.]*$/.test(node.text) ? [...numbersNear(node.text), ...numbers] : [...near, ...texts];
  return inPlaceOf(node, unique([...others, ...(isEmpty ? empties : [])]));
}

/** Any value becomes a variable, its size, a small number, or an expression that its function has. */
export function otherValue(node: Tree, { omissions }: Interpreted): Replacement[] {
  if (!isValue(node) || isCondition(node)) return [];
  const { variables, numbers, phrases } = termsAt(node);
  const sizes = /^\d/.test(node.text) || isVariable(node) ? omissions.ofSize : [];
  const measures = variables.flatMap((variable) => sizes.map((form) => filled(form, variable)));
  return inPlaceOf(node, [...variables, ...phrases, ...measures, ...(isConstant(node) ? [] : numbers.slice(0, 3))]);
}

/** The arguments of a call, the items of a list, the bounds of a slice, the sides of an operator or the arms of a choice. */
function itemsOf(node: Tree): Tree[] {
  const parts = partsOf(node);
  if (node.kind === "conditional_expression") return parts.toSpliced(1, 1);
  if (node.kind === "ternary_expression") return parts.slice(1);
  const isList =
    LISTS.has(node.kind) ||
    TABLES.has(node.kind) ||
    /^(argument_list|arguments|slice|(pattern_list|array_pattern))$/.test(node.kind);
  return (isList || asOperation(node)) && parts.length <= MAX_ITEMS ? parts : [];
}

/** An expression becomes any value inside it, or loses an argument, an item, a bound or a filter. */
export function extraPart(node: Tree): Replacement[] {
  if (node.kind === "if_clause") return [{ start: node.start - 1, end: node.end, text: "" }];
  if (node.kind === "slice") return partsOf(node).flatMap((part) => replacing(part, [""]));
  const inner = isValue(node)
    ? valuesIn(scopeOf(node)).filter(
        (one) => contains(node, one) && !isConstant(one) && functionAround(one) === functionAround(node),
      )
    : [];
  const isLastComma = partsOf(node).length === 1 && /,\s*\)$/.test(node.text);
  const hasItems =
    /^argument/.test(node.kind) || ((LISTS.has(node.kind) || TABLES.has(node.kind)) && itemsOf(node).length > 1);
  return [
    ...inPlaceOf(node, unique(inner.map(({ text }) => text))),
    ...withoutEach(hasItems && !isLastComma ? itemsOf(node) : []),
  ];
}

/** `a + b / 2` becomes `(a + b) / 2`, and the other way round. */
function regrouped(node: Tree): Replacement[] {
  const isOfKind = isLogic(node) ? isLogic : isArithmetic;
  const [left, right] = isOfKind(node) && !node.text.includes("**") ? partsOf(node) : [];
  if (!left || !right) return [];
  const bracket = (start: number, end: number): Replacement[] => [
    { start, end, text: `(${node.text.slice(start - node.start, end - node.start)})` },
  ];
  return [
    ...(isOfKind(left) ? bracket(partsOf(left)[1]?.start ?? left.start, node.end) : []),
    ...(isOfKind(right) ? bracket(node.start, partsOf(right)[0]?.end ?? right.end) : []),
    ...[left, right].flatMap((side) =>
      side.kind === "parenthesized_expression" && isOfKind(unwrap(side)) ? replacing(side, [unwrap(side).text]) : [],
    ),
  ];
}

/** Any two items change places, or operands are grouped otherwise. */
export function otherOrder(node: Tree): Replacement[] {
  const [colon, bound] = node.kind === "slice" && node.children.length === 2 ? node.children : [];
  const items =
    colon && bound ? [colon, bound] : itemsOf(node).filter(({ kind }) => !/keyword|splat|rest|pair/.test(kind));
  const swaps = items.flatMap((one, at) =>
    items.slice(at + 1).flatMap((other) => (one.text === other.text ? [] : exchanged(node, one, other))),
  );
  // JavaScript allows no sign before `**`.
  const isFixed = isLogic(node) || (asOperation(node)?.operator === "**" && /\*\* *[-+~!]/.test(node.text));
  return [...(isFixed ? [] : swaps), ...regrouped(node)];
}

/** The calls that a function makes, with `$` for their first argument or for what they are called on. */
function formsAt(node: Tree): string[] {
  const calls = valuesIn(scopeOf(node)).filter((one) => asCall(one) && isMovable(one) && !/[$#]/.test(one.text));
  return nearest(node, calls).flatMap((one) =>
    [asCall(one)?.args[0], asCall(one)?.receiver].flatMap((hole) =>
      hole && isValue(hole) ? edited(one, { ...hole, text: "$" }) : [],
    ),
  );
}

/** `x` becomes `abs(x)`, `x.trim()`, `-x`, or goes through a call that its file or function has. */
export function missingCall(node: Tree, { omissions }: Interpreted): Replacement[] {
  if (!isValue(node) || isConstant(node)) return [];
  const forms = unique([...omissions.ofValue, ...functionsAt(node).map((name) => `${name}($)`), ...formsAt(node)]);
  return inPlaceOf(
    node,
    forms.map((form) => filled(form, node.text)),
  );
}

/** A call lacks an argument, or a list an item. */
export function missingArgument(node: Tree, { omissions }: Interpreted): Replacement[] {
  const call = asCall(node);
  const list = call ? fieldOf(node, "arguments") : LISTS.has(node.kind) && isValue(node) ? node : null;
  if (!list || /generator|template/.test(list.kind) || ancestorsOf(node).some(isConstant)) return [];
  const { variables, numbers, texts } = termsAt(node);
  const items = partsOf(list);
  const known = call && Object.hasOwn(omissions.ofArguments, call.method) ? omissions.ofArguments[call.method] : [];
  const isNew = (text: string): boolean =>
    /^\w+=/.test(text) ? !list.text.includes(text.slice(0, text.indexOf("=") + 1)) : !hasKeyword;
  const hasKeyword = items.some(({ kind }) => /keyword|splat/.test(kind));
  const terms = hasKeyword ? [] : [...variables, ...numbers, ...texts];
  const [first, end] = [items[0], items.at(-1)?.end ?? list.start + 1];
  return [
    ...[...(known ?? []).filter(isNew), ...terms].map((text) => ({
      start: end,
      end,
      text: first ? `, ${text}` : text,
    })),
    ...(first ? terms.map((text) => ({ start: first.start, end: first.start, text: `${text}, ` })) : []),
  ];
}

/** `x` becomes `x + 1`, `x * y`, `x[y:]` or `max(x, 0)`. */
export function missingOperand(node: Tree, { omissions }: Interpreted): Replacement[] {
  if (!isValue(node) || isConstant(node) || isLogic(node) || isTest(node)) return [];
  const { variables, numbers, phrases } = termsAt(node);
  const terms = [...variables, ...numbers, ...phrases.slice(0, MAX_PHRASES)];
  // Such an operand changes nothing, or leaves nothing.
  const isIdle = (form: string, term: string): boolean =>
    term === "0" ? /^\$ /.test(form) : term === "1" ? /^\$ [*/]/.test(form) : term === "-1" && /^\$ /.test(form);
  return inPlaceOf(
    node,
    omissions.ofOperand.flatMap((form) =>
      terms.flatMap((term) => (isIdle(form, term) ? [] : filled(form, node.text, term))),
    ),
  );
}

/** What could be asked at a place: a common question about a variable, or one like those that its function asks. */
function questionsAt(node: Tree, { omissions, words }: Interpreted): string[] {
  const { variables } = termsAt(node);
  const values = valuesIn(scopeOf(node));
  const subjects = unique([
    ...values.filter((one) => contains(node, one) && isVariable(one)).map(({ text }) => text),
    ...variables,
  ]);
  const asked = nearest(
    node,
    values.filter((one) => isTest(one) && isMovable(one)),
    MAX_ASKED,
  );
  const calls = functionsAt(node).flatMap((name) => [`${name}($)`, `${words.not}${name}($)`]);
  return unique([
    ...subjects.flatMap((subject) => [...omissions.ofQuestion, ...calls].map((form) => filled(form, subject))),
    ...asked.flatMap((one) => variantsOf(one, node)),
  ]);
}

/** A condition gains a clause, or a comprehension a filter. */
export function missingClause(node: Tree, language: Interpreted): Replacement[] {
  const { and, or } = language.words;
  if (node.kind === "for_in_clause")
    return questionsAt(node, language).map((text) => ({ start: node.end, end: node.end, text: ` if ${text}` }));
  const whole = node.parent?.kind === "parenthesized_expression" ? node.parent : node;
  const isWhole = isCondition(whole) || ((isTest(node) || isLogic(node)) && !isLogic(whole.parent ?? node));
  if (!isValue(node) || !isWhole) return [];
  const forms = [`$ ${and} #`, `$ ${or} #`];
  return inPlaceOf(
    node,
    questionsAt(node, language).flatMap((question) => forms.map((form) => filled(form, node.text, question))),
  );
}
