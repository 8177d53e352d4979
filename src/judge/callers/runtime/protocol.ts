/** Names the folder that holds `plan.json`, and gets `log.jsonl`. fairgreen_callers.py reads and writes the same. */
export const FOLDER_VARIABLE = "FAIRGREEN_CALLERS";

/** 1-based and inclusive. */
export type Lines = [first: number, last: number];

/** Here and in the log, files are from `root`. */
export interface CallersPlan {
  root: string;
  functions: Record<string, Lines[]>;
  tests: string[];
}

/** A place in the project's code. `isLoading`: the top level of its file is running. */
export type Caller = [file: string, line: number, isLoading: boolean];

/** `test` is the file whose turn it was; `isTold` if the runner said so, and it is not just the last to have loaded. */
export type CallersEntry = { test: string | null; isTold: boolean } & (
  | { type: "turn" }
  /** `blind`: the file was loaded in a form in which its functions cannot be found. */
  | { type: "loaded" | "blind"; file: string }
  /** `start`: the change may run unseen, as in another program. */
  | { type: "call" | "start"; stack: Caller[] }
);
