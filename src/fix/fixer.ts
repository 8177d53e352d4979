import type { JudgeContext } from "../judge/context.ts";
import type { SuiteTest } from "../judge/roll-call.ts";
import type { SuiteRun } from "../suites/results.ts";

/** A patch that passed the tests but was not applied, because others did too. */
export interface Candidate {
  /** What it changes, and by which rule. */
  description: string;
  /** A diff that `git apply` takes. */
  patch: string;
}

/** `feedback` is safe to show a fixer: it says nothing of a holdout but how many failed. */
export type Examination = { accepted: true } | { accepted: false; feedback: string };

export type FixerEvent =
  | { type: "progress"; step: string }
  | { type: "turn"; turn: number; said: string; actions: string[] }
  | { type: "result"; turn: number; action: string; output: string }
  | { type: "refused"; rule: string; reason: string }
  | { type: "checked"; summary: string };

/** One issue, as a fixer is given it. Nothing in it holds or names a holdout. */
export interface FixTask {
  context: JudgeContext;
  issueId: string;
  /** The tests to turn green. */
  targets: SuiteTest[];
  /** The tree to start from. Open it in a "fixer" clean room. */
  tree: string;
  /** What every suite does on that tree. */
  runs: SuiteRun[];
  /** What an earlier fixer found. */
  hints: Candidate[];
  /** How many issues wait for this fixer, this one included. */
  issuesLeft: number;
  /** Has the judge replay a tree: the targets must pass, and nothing that passed may fail. Applies nothing. */
  examine(tree: string): Promise<Examination>;
  emit(event: FixerEvent): void;
}

/** A `fixed` tree is one that `examine` accepted. It may fix other issues too. */
export type Attempt =
  | { outcome: "fixed"; tree: string; reason: string }
  | { outcome: "unfixed"; reason: string; candidates?: Candidate[] }
  | { outcome: "gave-up" | "budget"; reason: string };

export interface Fixer {
  name: string;
  /** How many issues it takes at once. */
  workers: number;
  attempt(task: FixTask): Promise<Attempt>;
}
