// What the probe and the test processes tell each other. The Python runtime speaks the same JSON.

/** Names a folder that holds `plan.json`, and takes each process's log. */
export const FOLDER_VARIABLE = "FAIRGREEN_NARROWNESS";

/** A value is replaced wherever it stands in the input, so that what was equal stays equal. */
export type InputEdit = { from: string | number; to: string | number } | { path: string; length: number };

/** A new condition, by its number, and one of its two outcomes: `3:true`. */
export type GuardOutcome = `${number}:${boolean}`;

export interface ProbePlan {
  /** By call key. Null asks for a survey of the calls. */
  edits: Record<string, InputEdit[]> | null;
  forced: GuardOutcome | null;
  sandboxed: boolean;
  /** The old code's classes and their fields, as `Cart` and `Cart.lines`. A field that one gains is no part of an input. */
  fields: string[];
}

export interface Leaf {
  path: string;
  value: string | number;
  /** Whether it is part of a collection's element. */
  inList: boolean;
}

/** A call that a test made, directly or not. */
export interface RecordedCall {
  type: "call";
  /** The same for the same function and input, in both trees. */
  key: string;
  site: string;
  input: string;
  leaves: Leaf[];
  lists: { path: string; length: number }[];
  answer: string;
  /** The stack, innermost first. */
  callers: string;
}

export interface ReplayAttempt {
  input: string;
  /** Null if the call ran out of steps, or tried to act outside its process. */
  answer: string | null;
  outcomes: GuardOutcome[];
}

/** The call as it was, and then with each edit. */
export interface CallReplay {
  type: "replay";
  key: string;
  /** Or why the call cannot be replayed. */
  attempts: ReplayAttempt[] | string;
}

/** A forced condition would have come out the other way in one of the tests' own calls. */
interface Overruled {
  type: "overruled";
}

/** The classes and fields that a survey has met since it last said so. */
interface FieldsSeen {
  type: "fields";
  names: string[];
}

export type LogEntry = RecordedCall | CallReplay | Overruled | FieldsSeen;
