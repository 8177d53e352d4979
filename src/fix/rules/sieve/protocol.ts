// What the sieve and the test processes tell each other. The Python runtime speaks the same JSON.

/** Names a folder that holds the plan and the log. */
export const SIEVE_VARIABLE = "FAIRGREEN_SIEVE";
export const PLAN_FILE = "plan.json";
export const LOG_FILE = "trials.jsonl";

/** A site is a piece of source with several versions. A trial switches on those of one correction. */
export interface Switch {
  sites: number[];
  version: number;
  /** The same for the sites of one statement, such as the conditions of an `if` and its `elif`s, or of one function. */
  region: number;
}

export interface SievePlan {
  /** What each repeat of a test runs with. Null is a control: the code as it stands. */
  order: (Switch | null)[];
  /** Of processor time. A trial that takes more has made the code loop. */
  limitMs: number;
  /** Python gives each trial a process of its own, unless there are too many. */
  sharesProcess: boolean;
}

/** The `failure` of a trial that passed its limit. */
export const LOOPED = "looped";

export interface TrialEnding {
  /** How the test failed; null if it was not seen to. */
  failure: string | null;
  /** How far the test got: the line at which it failed, or how many of its assertions held. */
  progress: number;
  /** How often each site was reached. */
  hits: Record<number, number>;
  /** The sites that were reached outside the trials, as by a hook, where no correction is switched on. */
  strays: number[];
}

/** A trial is logged as it begins, and again with its ending. A series is the repeats of one test. */
export interface TrialEntry {
  series: string;
  position: number;
  ending?: TrialEnding;
}
