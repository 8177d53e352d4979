import type { RuleId } from "./rules.ts";

/** Stands in a word or a path for text that only running the command would give. */
export const UNKNOWN = "\uFFFF";

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN);
}

/** `named`: one file, by name. `swept`: whatever is there, unseen. `moved`: it lives on elsewhere. */
export type Removal = "named" | "swept" | "moved";

/** What a tool call would do. Paths are absolute, or start with UNKNOWN. */
export type Effect =
  | { kind: "write"; path: string }
  /** Changes the files at or under `path`. `only` gets each one's path from there. */
  | { kind: "rewrite"; path: string; only?: (file: string) => boolean }
  | { kind: "remove"; path: string; how: Removal }
  /** From here on, `path` is another name for `target`, by a link or a move. */
  | { kind: "alias"; path: string; target: string; by: "link" | "move" }
  | { kind: "run"; program: string; args: string[] }
  /** Breaks a rule whatever the paths. */
  | { kind: "forbidden"; rule: RuleId; problem: string };
