import type { Sampling } from "../agent/metered-model.ts";
import type { Queue } from "../base/queue.ts";
import type { Ledger, SpendingTask } from "../budget/ledger.ts";
import type { Finding } from "../contract/findings.ts";
import type { JudgeContext, TrialContext } from "../judge/context.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { FailureLabel } from "../store/shapes.ts";
import type { Store } from "../store/store.ts";
import type { FixReview } from "./review/words.ts";
import type { Vote } from "./shapes.ts";

/** A patch that passed the tests but was not applied: others did too, or a reader objected. */
export interface Candidate {
  /** What it changes, and by which rule. */
  description: string;
  /** A diff that `git apply` takes. */
  patch: string;
}

/** `feedback` is safe to show a fixer: it says nothing of a holdout but how many failed. `refusals` are for the record. */
export type Examination =
  | { accepted: true; patchDigest: string; weakSigns: Finding[] }
  | { accepted: false; feedback: string; refusals?: { rule: string; reason: string }[] };

export type FixerEvent =
  | { type: "progress"; step: string }
  /** `unsettledUsd`: what an outside agent's run has cost so far, or null if that is not known. */
  | { type: "turn"; turn: number; said: string; actions: string[]; unsettledUsd?: number | null }
  | { type: "result"; turn: number; action: string; output: string }
  | { type: "refused"; rule: string; reason: string }
  | { type: "pinned"; turn: number }
  | { type: "checked"; summary: string; failing?: SuiteTest[] }
  | { type: "note" | "unpriced"; text: string }
  | { type: "labelled"; label: FailureLabel; evidence: string }
  | { type: "voted"; vote: Vote };

/** One issue, as a fixer is given it. Nothing in it holds or names a holdout. */
export interface FixTask {
  context: TrialContext;
  issue: SpendingTask;
  /** The tests to turn green. */
  targets: SuiteTest[];
  /** The tree to start from. Open it in a "fixer" clean room. */
  tree: string;
  /** What every suite does on that tree. */
  runs: SuiteRun[];
  /** What an earlier fixer found. */
  hints: Candidate[];
  /** What the person who started the session knows of the fault. */
  hint?: string;
  sampling: Sampling;
  /** How many issues wait for this fixer, this one included. */
  issuesLeft: number;
  /** Has the judge replay a tree: the targets must pass, and nothing that passed may fail. Applies nothing. */
  examine(tree: string): Promise<Examination>;
  /** Every run of tests goes through it, so that no two workers clash on a port. Not `examine`, which does so itself. */
  inTurn: Queue;
  emit(event: FixerEvent): void;
}

/** A `fixed` tree is one that `examine` accepted. It may fix other issues too. */
export type Attempt =
  | { outcome: "fixed"; tree: string; reason: string; review?: FixReview }
  | { outcome: "unfixed" | "gave-up" | "budget"; reason: string; candidates?: Candidate[] };

export interface Fixer {
  name: string;
  /** How many issues it takes at once. */
  workers: number;
  /** It waits for no model, so a whole attempt is one turn at the tests, and its time box starts with that turn. */
  onlyRunsTests?: true;
  attempt(task: FixTask): Promise<Attempt>;
}

export interface FixerSetup {
  context: JudgeContext;
  store: Store;
  ledger: Ledger;
  /** How many of the session's issues other workers may be at, this one included. */
  sharedAmong?: number;
  say(line: string): void;
}
