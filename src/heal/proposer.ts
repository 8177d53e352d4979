import type { TrialContext } from "../judge/context.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { PassNotes } from "../runners/playwright/runtime/locator-notes.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { Store } from "../store/store.ts";
import type { RunOptions } from "../suites/run-suite.ts";
import type { FailureProof } from "./shapes.ts";

/** The whole new content of one file, as git stores it. The path is from the repository's root. Null deletes it. */
export interface FileChange {
  path: string;
  content: Buffer | null;
}

/** Runs the cluster's tests, unless `only` or `files` name others. */
export interface TrialRequest extends RunOptions {
  /** On top of the task's tree. Any file may be changed here, since nothing leaves the workspace. */
  changes?: readonly FileChange[];
  /** More arguments for the runner. */
  args?: readonly string[];
  /** Fills `written`. */
  collect?: boolean;
}

export interface TrialRun {
  /** One for each suite that has a test in the cluster. */
  runs: SuiteRun[];
  /** The results of the cluster's own tests. */
  tests: SuiteTest[];
  /** Each of the cluster's tests ran and passed, without a retry. */
  passed: boolean;
  /** What the run changed among the files that git could track. */
  written: FileChange[];
}

/** One cluster, as a proposer is given it. Nothing here writes to the person's files. */
export interface HealTask {
  context: TrialContext;
  store: Store;
  cluster: { id: string; title: string; label: "maintenance" | "flaky" };
  /** Nobody has said yet that the test is what is wrong. */
  isDraft: boolean;

  /** As they fail now, or else as their run recorded them. */
  tests: SuiteTest[];
  /** A file that one of them left, such as an attachment. */
  readEvidence(name: string): Promise<Buffer | null>;
  /** The working tree as it is now. */
  tree: string;
  /** The commit that the tree is, or adds uncommitted work to. */
  commit: string | null;
  /** What a test's locators matched when it passed, by Playwright's id. It may run an earlier commit to find out. */
  lastPass(suite: string, test: string): Promise<PassNotes>;
  readFile(path: string): Promise<Buffer | null>;
  /** A proposal that changes any other file is refused. */
  mayChange(path: string): boolean;
  /** In a fresh workspace each time. */
  run(request?: TrialRequest): Promise<TrialRun>;
  /** One run with no change, shared by all who ask. */
  runAsIs(): Promise<TrialRun>;
}

/** PNG or JPEG, shown side by side to the reviewer. */
export interface ProposalImages {
  name: string;
  old: Buffer | null;
  new: Buffer | null;
  difference: Buffer | null;
}

export interface Proposal {
  kind: "proposal";
  changes: FileChange[];
  /** For the reviewer: what changed in the product, and why this is the right edit. */
  explanation: string;
  images?: ProposalImages[];
  /** The proposer's own proof, tried before the provers. */
  proveCanFail?(): Promise<FailureProof>;
}

export type ProposerAnswer =
  | Proposal
  /** The next proposer gets the task. `reason` is shown if none has a proposal; `start` got the tests further. */
  | { kind: "not-mine"; reason?: string; start?: FileChange[] }
  /** No heal should be made, not even by the model: the failure may be a regression. */
  | { kind: "declined"; reason: string; isSuspicion?: boolean }
  /** A breaker stopped it. The campaign ends, and the reason goes to the AI log. */
  | { kind: "denied"; reason: string; code?: string }
  /** Its tokens ran out. */
  | { kind: "exhausted"; reason: string };

export interface Proposer {
  name: string;
  /** `start` is what an earlier proposer got done. */
  propose(task: HealTask, start: readonly FileChange[]): Promise<ProposerAnswer>;
}
