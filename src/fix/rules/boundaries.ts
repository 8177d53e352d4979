import { asCall, asMember, asOperation, callTaking, unwrap } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";
import { replacing } from "./proposer.ts";

const TAKES_POSITIONS = /^(slice|splice|substring|substr|charAt|at|repeat|range|islice)$/;

function isStep(node: Tree | null): boolean {
  const operation = node && asOperation(node);
  return operation?.right.text === "1" && ["+", "-"].includes(operation.operator);
}

function isLength(node: Tree): boolean {
  const member = asMember(node);
  return member ? !member.computed && member.key.text === "length" : asCall(node)?.callee.text === "len";
}

function isPosition(node: Tree): boolean {
  const member = node.parent && asMember(node.parent);
  if (member) return member.computed && member.key === node;
  return node.parent?.kind === "slice" || TAKES_POSITIONS.test(callTaking(node)?.method ?? "");
}

function stepsFrom(node: Tree): string[] {
  const isSum = /^[-+*]$/.test(asOperation(node)?.operator ?? "");
  if (!node.named || (node.kind !== "identifier" && !isLength(node) && !isSum)) return [];
  const steps = [`${node.text} - 1`, `${node.text} + 1`];
  if (isPosition(node)) return steps;
  const operator = node.parent && asOperation(node.parent)?.operator;
  return isLength(node) && ["*", "/", "//", "%"].includes(operator ?? "") ? steps.map((step) => `(${step})`) : [];
}

/** Drops a `+ 1` or `- 1`, or adds one to a position or to a length that is scaled. */
export function offByOne(node: Tree): Replacement[] {
  const left = isStep(node) ? asOperation(node)?.left : null;
  return replacing(node, left ? [left.text] : stepsFrom(node));
}

/** The index or bound whose sum a node is part of. */
export function positionAround(node: Tree): Tree | null {
  const { parent } = node;
  if (!parent) return null;
  const isPart = /^([-+*/%]|\/\/)$/.test(asOperation(parent)?.operator ?? "") || unwrap(parent) !== parent;
  return isPart ? positionAround(parent) : node.named && isPosition(node) ? node : null;
}
