import type { Interpreted } from "../../languages/language.ts";
import { asBranch, asOperation } from "../../syntax/forms.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { fieldOf, type Tree } from "../../syntax/tree.ts";

/** The edits that one rule offers for one syntax node. */
export type EditProposer = (node: Tree, language: Interpreted) => Replacement[];

export function replacing({ start, end }: Tree, texts: readonly string[]): Replacement[] {
  return texts.map((text) => ({ start, end, text }));
}

export const COMPARES = /^([<>]=?|[=!]=|in|not in|instanceof)$/;

export const isArithmetic = (node: Tree): boolean => /^([-+*/%]|\/\/|\*\*)$/.test(asOperation(node)?.operator ?? "");

export const isLogic = (node: Tree): boolean => ["and", "or"].includes(asOperation(node)?.operator ?? "");

export function isCondition(node: Tree): boolean {
  const { parent } = node;
  if (!parent) return false;
  return asBranch(parent)?.condition === node || fieldOf(parent, "condition") === node || parent.kind === "if_clause";
}

/** A node's text after edits inside it. */
export function edited(node: Tree, ...edits: Replacement[]): string {
  return replaceRanges(
    node.text,
    edits.map(({ start, end, text }) => ({ start: start - node.start, end: end - node.start, text })),
  );
}
