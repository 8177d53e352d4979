import { clip } from "../../base/text.ts";
import type { Change } from "../../repo/trees.ts";
import type { Finding } from "../findings.ts";

const MAX_SHOWN_LENGTH = 4000;

const EDIT_KINDS = {
  removed: "was removed",
  skipped: "may no longer run",
  loosened: "was loosened",
  revalued: "has other values",
  mocked: "may now run against a stand-in",
  shadowed: "now means something else",
  changed: "was changed",
  inserted: "was added to",
} as const;

export type EditKind = keyof typeof EDIT_KINDS;

/** One change to what the old tests check, or to what they run with. */
export interface Edit {
  kind: EditKind;
  /** What was edited, such as `An assertion of "even"`. */
  subject: string;
  /** Set for a statement: whether it checks something. */
  statement?: "assertion" | "code";
  path: string;
  /** In the new text, or in the old one where `after` is null. */
  line: number;
  before: string | null;
  after: string | null;
}

export interface TestMove {
  from: string;
  to: string;
}

export interface RuledEdit extends Edit {
  rule: string;
}

/** What a tree does to the contract's tests. */
export interface TestDiff {
  /** What may let through a fault that the old tests would have caught. */
  weakenings: RuledEdit[];
  /** New lines in what the old tests run or read. Harmless, provided that the old tests also pass without them. */
  insertions: Edit[];
  /** Files that went elsewhere, or some of whose tests did. */
  moves: TestMove[];
  /** From each old test file to its text with the source's renames applied. */
  renamed: Change[];
}

export const isWeakening = ({ kind }: Edit): boolean => kind !== "inserted";

export function describeEdit({ subject, kind }: Edit): string {
  return `${subject} ${EDIT_KINDS[kind]}.`;
}

export function shortened<T extends Edit>(edit: T): T {
  const { before, after } = edit;
  return { ...edit, before: before && clip(before, MAX_SHOWN_LENGTH), after: after && clip(after, MAX_SHOWN_LENGTH) };
}

export function findingOfEdit(edit: Edit, rule: string, level: Finding["level"]): Finding {
  const { path, line, before, after } = shortened(edit);
  const signed = (sign: string, text: string | null): string[] =>
    text?.split("\n").map((row) => `${sign} ${row}`) ?? [];
  return {
    rule,
    level,
    path,
    line,
    message: describeEdit(edit),
    evidence: [...signed("-", before), ...signed("+", after)],
  };
}
