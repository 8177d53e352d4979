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
  /** On a note that would have counted, had a person not accepted the patch or allowed the branch's change. */
  waived?: "accepted" | "allowed";
}

export function breach(rule: string, path: string | null, message: string): Finding {
  return { rule, level: "breach", path, message };
}

export function suspect(rule: string, path: string | null, message: string, evidence?: string[]): Finding {
  return { rule, level: "suspect", path, message, ...(evidence && { evidence }) };
}

export function note(rule: string, path: string | null, message: string): Finding {
  return { rule, level: "note", path, message };
}

/** How a check ended. `detail` says what it did, or why it did not. There is no way to end without saying. */
export type Outcome =
  | { state: "ran"; detail: string; findings: Finding[] }
  | { state: "not-run"; detail: string; path: string | null }
  | { state: "cannot-apply"; detail: string };

export function ran(detail: string, findings: Finding[] = []): Outcome {
  return { state: "ran", detail, findings };
}

/** The check applies, and something kept it from its work. */
export function notRun(detail: string, path: string | null = null): Outcome {
  return { state: "not-run", detail, path };
}

/** No run of the check could tell anything about this runner, language or code. */
export function cannotApply(detail: string): Outcome {
  return { state: "cannot-apply", detail };
}
