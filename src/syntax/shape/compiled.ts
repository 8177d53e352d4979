import { partsOf, type Tree } from "../tree.ts";
import { codeChildren, type Style } from "./shape.ts";

type Shape = (node: Tree) => string;

const CLOSERS = new Set([")", "]", "}", ">"]);

function isTrailingComma(child: Tree, index: number, siblings: Tree[]): boolean {
  return child.kind === "," && CLOSERS.has(siblings[index + 1]?.kind ?? "");
}

/** The children in order, but those that a formatter sorts come last, sorted. */
function withSorted(node: Tree, shape: Shape, isSortable: (part: Tree, previous?: Tree) => boolean): string {
  const parts = partsOf(node);
  const sorted = new Set(parts.filter((part, index) => isSortable(part, parts[index - 1])));
  const fixed = parts.filter((part) => !sorted.has(part));
  return `(${node.kind} ${fixed.map(shape).join(" ")} | ${[...sorted].map(shape).sort().join(" ")})`;
}

const literal = (node: Tree): string | null =>
  /(string|char|character|rune)_literal$/.test(node.kind) ? JSON.stringify(node.text) : null;

/** Where a line may end without a comma or an operator. */
const GO_LINE_LISTS =
  /^(source_file|block|statement_list|\w+_case|\w+_switch_statement|select_statement|field_declaration_list|interface_type|\w+_spec_list|(const|var|type)_declaration)$/;

export const goStyle: Style = {
  // Go puts a semicolon at such a line end; the grammar does not.
  isInvalid: (node) =>
    !GO_LINE_LISTS.test(node.kind) &&
    codeChildren(node).some(
      (child, index, siblings) =>
        child.named && (siblings[index + 1]?.startLine ?? 0) > child.endLine && literal(node) === null,
    ),
  spell(node, shape) {
    if (node.kind === "import_spec_list") return withSorted(node, shape, () => true);
    if (/^(int|float|imaginary)_literal$/.test(node.kind)) return node.text.toLowerCase();
    const [inner] = partsOf(node);
    if (node.kind === "parenthesized_expression" && inner) return shape(inner);
    return literal(node);
  },
  isOptional: (child, index, siblings) =>
    (child.kind === ";" && child.parent?.kind !== "for_clause") ||
    child.kind === "\n" ||
    isTrailingComma(child, index, siblings),
  // An example's output is a comment, and so is the C code of cgo.
  steers: (comment, source) =>
    /^\/\/(go:|line |export | *\+build)/.test(comment.text) ||
    isInExample(comment) ||
    (comment.parent?.parent === null &&
      /^\s*import "C"/.test(source.slice(comment.end, comment.end + 2000).replace(/^\s*\/\/.*/gm, ""))),
};

function isInExample(node: Tree): boolean {
  let top = node;
  while (top.parent?.parent) top = top.parent;
  return top.text.startsWith("func Example");
}

const RUST_SINGLES = new Set(["tuple_expression", "tuple_pattern", "tuple_type", "token_tree"]);

export const rustStyle: Style = {
  isInvalid: () => false,
  spell(node, shape) {
    const parts = partsOf(node);
    const [only] = parts;
    if (node.kind === "use_list") return withSorted(node, shape, () => true);
    if (node.kind === "source_file" || node.kind === "declaration_list") {
      // An attribute belongs to the item after it, which must stay there.
      return withSorted(
        node,
        shape,
        (part, last) => part.kind === "use_declaration" && last?.kind !== "attribute_item",
      );
    }
    const isBody = node.parent?.kind === "match_arm" || node.parent?.kind === "closure_expression";
    if (node.kind === "block" && isBody && only && parts.length === 1 && !only.text.endsWith(";")) return shape(only);
    if (node.kind === "expression_statement" && only && node.children.length === 1) return shape(only);
    return literal(node);
  },
  isOptional(child, index, siblings) {
    const { parent } = child;
    if (child.kind !== "," || !parent) return false;
    if (parent.kind === "match_arm" || (parent.kind === "where_clause" && index === siblings.length - 1)) return true;
    if (!isTrailingComma(child, index, siblings)) return false;
    // `(a,)` is a tuple and `(a)` is not.
    const mayBeTuple = RUST_SINGLES.has(parent.kind) && parent.text.startsWith("(") && !isArgumentList(parent);
    return !mayBeTuple || siblings.findIndex(({ kind }) => kind === ",") < index;
  },
  // Documentation holds doctests.
  steers: (comment) => /^\/(\/[/!]|\*[*!])/.test(comment.text),
};

function isArgumentList(tokens: Tree): boolean {
  if (tokens.kind !== "token_tree" || !tokens.parent) return false;
  if (tokens.parent.kind !== "token_tree") return true;
  const offset = tokens.start - tokens.parent.start;
  return /\w/.test(tokens.parent.text.charAt(offset - 1));
}

export const javaStyle: Style = {
  // The compiler decodes these before it looks for the end of a comment.
  isInvalid: (node) => node.kind === "comment" && /\\u+00(0[ad]|2[af])/i.test(node.text),
  spell: (node, shape) =>
    node.kind === "program" ? withSorted(node, shape, ({ kind }) => kind === "import_declaration") : literal(node),
  isOptional: isTrailingComma,
  steers: () => false,
};
