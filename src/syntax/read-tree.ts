import type { SgNode } from "@ast-grep/napi";
import { isTooLarge, kindOf, MAX_TOKENS, parseLarge, parseSource, recently } from "./parse.ts";
import type { Tree } from "./tree.ts";

/** Levels. Code that reads a `Tree` may recurse, so a deeper file is not read. */
export const MAX_TREE_DEPTH = 500;

/** Null for another language, or past the limits of size and depth. The tree may be shared, so it must not be changed. */
export const readTree = recently((file, text): Tree | null => {
  const root = parseSource(file, text);
  const copying: Copying = { source: text, cut: [], budget: Number.POSITIVE_INFINITY, isWanted: () => true };
  const tree = root && copy(root, null, copying, 0);
  return copying.cut.length > 0 ? null : tree;
});

/** What may be left closed without losing a name that the rest of the file sees. */
const CLOSABLE = /^(statement_block|block|class_body|array|object|list|dictionary|literal_value|array_expression)$/;

/**
 * As much of a tree as can be had. `cut` are the nodes that lost their children for lying too deep. With `isWanted`,
 * only those bodies and tables are opened. Null if even that is too much.
 */
export function readPartOfTree(
  file: string,
  text: string,
  isWanted?: (node: Tree) => boolean,
): { root: Tree; cut: Tree[] } | null {
  const native = parseLarge(file, text);
  const copying: Copying = {
    source: text,
    cut: [],
    budget: isTooLarge(text) ? MAX_TOKENS : Number.POSITIVE_INFINITY,
    isWanted: (node) => !isWanted || !CLOSABLE.test(node.kind) || isWanted(node),
  };
  const root = native && copy(native, null, copying, 0);
  return root && copying.budget >= 0 ? { root, cut: copying.cut } : null;
}

interface Copying {
  source: string;
  cut: Tree[];
  /** How many more nodes may be copied. */
  budget: number;
  isWanted(node: Tree): boolean;
}

function copy(native: SgNode, parent: Tree | null, copying: Copying, depth: number): Tree {
  const { start, end } = native.range();
  const tree: Tree = {
    kind: kindOf(native),
    text: copying.source.slice(start.index, end.index),
    named: native.isNamed(),
    start: start.index,
    end: end.index,
    startLine: start.line + 1,
    endLine: end.line + 1,
    parent,
    children: [],
    native,
  };
  if (tree.kind === "comment") return tree;
  // A table without its rows must not pass for an empty one.
  if (!copying.isWanted(tree)) return { ...tree, kind: "unopened" };
  const children = native.children();
  copying.budget -= children.length;
  if (depth === MAX_TREE_DEPTH && children.length > 0) {
    tree.kind = "unopened";
    copying.cut.push(tree);
  } else if (copying.budget >= 0) tree.children = children.map((child) => copy(child, tree, copying, depth + 1));
  return tree;
}
