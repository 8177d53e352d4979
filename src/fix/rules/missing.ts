// Something left out. Almost any value could lack almost anything, so these offer only the commonest omissions.

import { unique } from "../../base/lists.ts";
import type { Interpreted } from "../../languages/language.ts";
import { asAssignment, asCall, asMember, asOperation, callTaking, LISTS, wrapped } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { COMPARES, isArithmetic, replacing } from "./proposer.ts";
import { isVariable, variablesAt } from "./siblings.ts";

const MAX_OPERANDS = 3;
/** Their first part is what they give. */
const GIVES_FIRST = /^(return_statement|(list|set)_comprehension|generator_expression)$/;

/** A variable, call, member or sum that is read. It is not called, and nothing is assigned to it. */
function isValue(node: Tree): boolean {
  if (
    !isVariable(node) &&
    !asCall(node) &&
    !asMember(node) &&
    !isArithmetic(node) &&
    node.kind !== "list_comprehension"
  )
    return false;
  const { parent } = wrapped(node);
  if (!parent || /^(expression_statement|update_expression|delete_statement)$|pattern/.test(parent.kind)) return false;
  const holder = LISTS.has(parent.kind) ? parent.parent : parent;
  const target =
    holder && (asAssignment(holder)?.target ?? (/^for_in|^for_s/.test(holder.kind) && fieldOf(holder, "left")));
  const isTarget = target && target.start <= node.start && node.end <= target.end;
  return !isTarget && asCall(parent)?.callee !== node && asMember(parent)?.object !== node;
}

/** It is returned, assigned, passed or compared, so that an operand can be added with no change of grouping. */
function isWhole(node: Tree): boolean {
  const whole = wrapped(node);
  const { parent } = whole;
  if (!parent) return false;
  if (GIVES_FIRST.test(parent.kind)) return partsOf(parent)[0] === whole;
  const isResult = /^(arrow_function|lambda)$/.test(parent.kind) || asAssignment(parent)?.value === whole;
  return isResult || callTaking(node) !== null || COMPARES.test(asOperation(parent)?.operator ?? "");
}

/** `x` becomes `abs(x)`, `x.trim()` or the like. */
export function missingCall(node: Tree, { omissions }: Interpreted): Replacement[] {
  if (!isValue(node)) return [];
  const isSum = isArithmetic(node);
  const forms = isSum ? omissions.ofNumber : [...omissions.ofNumber, ...omissions.ofOther];
  const caller = callTaking(node)?.callee.text;
  const fresh = forms.filter((form) => ![caller, asCall(node)?.callee.text].some((name) => form === `${name}($)`));
  const parts = isVariable(node) ? variablesAt(node).slice(0, MAX_OPERANDS) : [];
  return replacing(node, [
    ...fresh.map((form) => form.split("$").join(node.text)),
    ...parts.flatMap((part) => omissions.ofPart.map((form) => node.text + form.split("$").join(part))),
  ]);
}

/** A built-in lacks an argument, as the order of a sort. */
export function missingArgument(node: Tree, { omissions }: Interpreted): Replacement[] {
  const call = asCall(node);
  const list = call && Object.hasOwn(omissions.ofArguments, call.method) ? fieldOf(node, "arguments") : null;
  if (!call || !list?.kind.startsWith("argument")) return [];
  const given = call.args.map(({ text }) => text).join(", ");
  const forms = (omissions.ofArguments[call.method] ?? []).filter((form) => {
    const keyword = /\w+=/.exec(form)?.[0];
    return keyword ? !given.includes(keyword) : !call.args.some(({ kind }) => kind === "keyword_argument");
  });
  return replacing(
    list,
    forms.map(
      (form) =>
        `(${form
          .split("$")
          .join(given)
          .replace(/^, |, $/, "")})`,
    ),
  );
}

/** `x` becomes `x + 1`, `x / 2`, `-x` or `x * y`. */
export function missingOperand(node: Tree, { swaps }: Interpreted): Replacement[] {
  if (!isValue(node) || !isWhole(node)) return [];
  const tight = /^[-+]$/.test(asOperation(node)?.operator ?? "") ? `(${node.text})` : node.text;
  const tightest = isArithmetic(node) ? `(${node.text})` : node.text;
  const scalings = unique(["*", "/", ...(swaps.arithmetic?.["/"] ?? [])]);
  const variables = variablesAt(node).slice(0, MAX_OPERANDS);
  return replacing(node, [
    ...["1", ...variables].flatMap((operand) => [`${node.text} + ${operand}`, `${node.text} - ${operand}`]),
    ...["2", ...variables].flatMap((operand) => scalings.map((sign) => `${tight} ${sign} ${operand}`)),
    `-${tightest}`,
    `${tightest} ** 2`,
  ]);
}

/** `a + b / 2` becomes `(a + b) / 2`, and the other way round. */
export function grouping(node: Tree): Replacement[] {
  const operation = isArithmetic(node) ? asOperation(node) : null;
  if (!operation) return [];
  const { left, right } = operation;
  const cut = (start: number, end: number): string => node.text.slice(start - node.start, end - node.start);
  const [before, after] = [left, right].map((side) => (isArithmetic(side) ? asOperation(side) : null));
  const bared = [left, right].flatMap((side) => {
    const inner = side.kind === "parenthesized_expression" ? partsOf(side)[0] : undefined;
    return inner && isArithmetic(inner) ? replacing(side, [inner.text]) : [];
  });
  return [
    ...replacing(node, before ? [`${cut(node.start, before.right.start)}(${cut(before.right.start, node.end)})`] : []),
    ...replacing(node, after ? [`(${cut(node.start, after.left.end)})${cut(after.left.end, node.end)}`] : []),
    ...bared,
  ];
}
