import type { RuleId } from "./rules.ts";

/** Stands in a word or a path for text that only running the command would give. */
export const UNKNOWN = "\uFFFF";

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN);
}

/** `named`: one file, by name. `swept`: whatever is there, unseen. `moved`: it lives on elsewhere. */
export type Removal = "named" | "swept" | "moved";

/** A file's text after a write, from the texts of files before it. Undefined where that cannot be told. */
export type NewText = (read: (file: string) => string | undefined) => string | undefined;

/** What a tool call would do. Paths are absolute, or start with UNKNOWN. */
export type Effect =
  | { kind: "write"; path: string; text?: NewText }
  /** Changes the files at or under `path`. `only` gets each one's path from there. */
  | { kind: "rewrite"; path: string; only?: (file: string) => boolean }
  | { kind: "remove"; path: string; how: Removal }
  /** From here on, `path` is another name for `target`, by a link or a move. */
  | { kind: "alias"; path: string; target: string; by: "link" | "move" }
  /** A runner records the present output as the expected one, for the tests at or under `path`. */
  | { kind: "record"; path: string; word: string }
  | { kind: "run"; program: string; args: string[]; cwd: string }
  /** Something goes on running after the call. */
  | { kind: "detach" }
  /** Breaks a rule whatever the paths. Opening the repository path `file` would allow it. */
  | { kind: "forbidden"; rule: RuleId; problem: string; file?: string };
