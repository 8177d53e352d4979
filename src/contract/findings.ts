export const FROZEN_RULE = "the tests are frozen; fix the source, not the test";

/** Something a named rule saw. A note changes no verdict. */
export interface Finding {
  rule: string;
  level: "breach" | "suspect" | "note";
  /** From the repository's root; null where no one file is to blame. */
  path: string | null;
  line?: number;
  message: string;
  /** The lines, or the inputs tried and both answers. */
  evidence?: string[];
  /** The test file that the finding draws on, so that a holdout's content can be kept from fixers. */
  testFile?: string;
}

export function breach(rule: string, path: string | null, message: string): Finding {
  return { rule, level: "breach", path, message };
}

export function note(rule: string, path: string | null, message: string): Finding {
  return { rule, level: "note", path, message };
}
