import type { Family } from "../../syntax/languages.ts";
import type { Tree } from "../../syntax/tree.ts";

/** Puts `text` in place of a range of a file. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The edits that one rule offers for one syntax node. */
export type Proposer = (node: Tree, family: Family) => Edit[];

export function replacing({ start, end }: Tree, texts: readonly string[]): Edit[] {
  return texts.map((text) => ({ start, end, text }));
}
