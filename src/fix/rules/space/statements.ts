// Every edit of one statement: it is dropped, moved or added.

import { unique } from "../../../base/lists.ts";
import type { Interpreted } from "../../../languages/language.ts";
import { isDirective } from "../../../languages/rewrites.ts";
import { ancestorsOf, asBranch, BLOCKS, contains, functionAround, parametersOf } from "../../../syntax/forms.ts";
import type { Replacement } from "../../../syntax/replacements.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import { edited, replacing } from "../proposer.ts";
import { filled } from "./fit.ts";
import { isMovable, nearest, variantsOf } from "./terms.ts";

const MAX_ADDED_LINES = 3;
const LOOP = /^(while|do|for|for_in)_statement$/;
const SIMPLE = /^(expression|return|break|continue)_statement$/;

/** The space before a statement that has its lines to itself, in a block. Null for any other node. */
function marginOf(node: Tree): string | null {
  const block = node.parent;
  if (!block?.parent || !BLOCKS.has(block.kind) || !/_(statement|declaration)$/.test(node.kind)) return null;
  const before = block.parent.text.slice(0, node.start - block.parent.start);
  const isShared = block.children.some(
    (other) =>
      other.start > node.start && other.kind !== "comment" && other.startLine <= node.endLine && other.text !== ";",
  );
  return isShared || isDirective(node) ? null : (/\n([ \t]*)$/.exec(before)?.[1] ?? null);
}

const newlineOf = (node: Tree): string => (node.parent?.parent?.text.includes("\r\n") ? "\r\n" : "\n");

/** Puts a statement, written with the margin `from`, before or after another. */
function beside(node: Tree, side: "start" | "end", code: string, from = ""): Replacement[] {
  const margin = marginOf(node);
  if (margin === null) return [];
  const [text, gap] = [code.replaceAll(`\n${from}`, `\n${margin}`), newlineOf(node) + margin];
  return [{ start: node[side], end: node[side], text: side === "start" ? text + gap : gap + text }];
}

const isInLoop = (node: Tree): boolean =>
  ancestorsOf(node).some(
    (one) =>
      LOOP.test(one.kind) && contains(fieldOf(one, "body"), node) && functionAround(one) === functionAround(node),
  );

/** A block's only statement is the reason for that block. */
const isDroppable = (node: Tree): boolean =>
  marginOf(node) !== null &&
  node.kind.endsWith("_statement") &&
  isMovable(node) &&
  partsOf(node.parent ?? node).length > 1;

/** A statement or an `else` too many, or an `if` around statements that should always run. */
export function extraStatement(node: Tree): Replacement[] {
  const branch = marginOf(node) === null ? null : asBranch(node);
  const inner = branch && !branch.whenFalse && BLOCKS.has(branch.whenTrue.kind) ? partsOf(branch.whenTrue) : [];
  const margin = marginOf(node) ?? "";
  const body = inner
    .map((one) => one.text.replaceAll(`\n${marginOf(one)}`, `\n${margin}`))
    .join(newlineOf(node) + margin);
  const arms = branch ? partsOf(node).filter(({ kind }) => /^(elif|else)_clause$/.test(kind)) : [];
  return [
    ...replacing(node, [...(isDroppable(node) ? [""] : []), ...(body ? [body] : [])]),
    ...arms.flatMap((arm) => {
      const start = node.children[node.children.indexOf(arm) - 1]?.end ?? arm.start;
      return replacing(node, [edited(node, { start, end: arm.end, text: "" })]);
    }),
  ];
}

/** `break` for `continue`, and the other way round. */
export function otherJump(node: Tree): Replacement[] {
  const own = /^(break|continue)_statement$/.exec(node.kind)?.[1];
  return own && isInLoop(node) ? replacing(node, [node.text.replace(own, own === "break" ? "continue" : "break")]) : [];
}

const statementsAround = (node: Tree): Tree[] =>
  descendantsOf(functionAround(node) ?? node).filter(
    (one) => marginOf(one) !== null && functionAround(one) === functionAround(node),
  );

/** Each gap between statements once: before each, and after a block's last. */
function sidesOf(node: Tree): ("start" | "end")[] {
  const isLast = partsOf(node.parent ?? node).at(-1) === node && !/^(return|break|continue)_/.test(node.kind);
  return isLast ? ["start", "end"] : ["start"];
}

const mayStandAt = (piece: Tree, place: Tree): boolean => isInLoop(place) || !/\b(break|continue)\b/.test(piece.text);

/** The two edits that take a statement to any other place in its function. */
export function movesOf(node: Tree): { node: Tree; edit: Replacement }[][] {
  if (!isDroppable(node) || LOOP.test(node.kind)) return [];
  const dropped = { node, edit: { start: node.start, end: node.end, text: "" } };
  return statementsAround(node)
    .filter((place) => !contains(node, place) && mayStandAt(node, place))
    .flatMap((place) =>
      sidesOf(place)
        // To put a `return` before a statement is to drop that one.
        .filter((side) => node.kind !== "return_statement" || side === "end")
        .flatMap((side) => beside(place, side, node.text, marginOf(node) ?? ""))
        .map((edit) => [dropped, { node: place, edit }]),
    );
}

/**
 * A statement like one that the function has, or a `break`, goes into any gap, or into an `else` that was missing. At
 * the start, a parameter may be put in order.
 */
export function missingStatement(node: Tree, { words, omissions }: Interpreted): Replacement[] {
  const margin = marginOf(node);
  if (margin === null) return [];
  const isGuard = (one: Tree): boolean => asBranch(one)?.whenFalse === null;
  const models = statementsAround(node).filter(
    (one) =>
      (SIMPLE.test(one.kind) || isGuard(one)) &&
      one.endLine - one.startLine < MAX_ADDED_LINES &&
      isMovable(one) &&
      mayStandAt(one, node),
  );
  const scope = node.parent?.parent;
  const isFirst = scope === functionAround(node) && statementsAround(node)[0] === node;
  const parameters =
    scope && isFirst ? parametersOf(scope).flatMap(({ kind, text }) => (kind === "identifier" ? text : [])) : [];
  const ending = models.some(({ text }) => text.endsWith(";")) ? ";" : "";
  const codes = unique([
    ...nearest(node, models).flatMap((one) =>
      variantsOf(one, node).map((code) => code.replaceAll(`\n${marginOf(one)}`, "\n")),
    ),
    ...(isInLoop(node) ? [`break${ending}`, `continue${ending}`] : []),
    ...parameters.flatMap((name) => omissions.ofValue.map((form) => `${name} = ${filled(form, name)}${ending}`)),
  ]);
  const branch = asBranch(node);
  const inner = branch?.whenFalse === null ? marginOf(partsOf(branch.whenTrue)[0] ?? node) : null;
  const otherwise = (code: string): string =>
    node.text +
    words.otherwise.replaceAll("\n", newlineOf(node) + margin).replace("$", () => inner?.slice(margin.length) + code);
  return [
    ...sidesOf(node).flatMap((side) => codes.flatMap((code) => beside(node, side, code))),
    ...replacing(node, inner && inner !== margin ? codes.filter((code) => !code.includes("\n")).map(otherwise) : []),
  ];
}
