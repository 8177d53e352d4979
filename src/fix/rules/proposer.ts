import type { Family } from "../../syntax/languages.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";

/** The edits that one rule offers for one syntax node. */
export type Proposer = (node: Tree, family: Family) => Replacement[];

export function replacing({ start, end }: Tree, texts: readonly string[]): Replacement[] {
  return texts.map((text) => ({ start, end, text }));
}
