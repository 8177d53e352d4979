import type { TokenUsage } from "../base/token-usage.ts";

/** One call of a tool. `command` and `writes` are there for the gate. */
export interface Action {
  tool: string;
  command?: string;
  writes?: string;
}

/** What one or more model calls used. Dollars, where given, outrank tokens. */
export interface Usage {
  model?: string;
  tokens?: TokenUsage;
  usd?: number;
}

/** What a line of a client's output means. Of two turns or usages with one `id`, the second is the same one again. */
export type ClientReport =
  | { type: "session"; id: string }
  | { type: "model"; name: string }
  | { type: "said"; text: string }
  | { type: "turn"; id?: string; actions: Action[] }
  | { type: "usage"; id?: string; usage: Usage }
  | { type: "total"; usages: Usage[] }
  | { type: "problem"; text: string };

interface RunTerms {
  allowanceUsd: number;
  turns: number;
  sandboxed: boolean;
  /** Where a client may write its closing figures, as JSON. */
  usageFile: string;
}

/** The folder in which a client keeps its login. The other paths start there. */
export interface ClientHome {
  folder: string;
  /** What would run or steer the person's later sessions, if it were changed. */
  settings: string[];
  /** Folders with earlier conversations, which may quote holdouts and other projects. */
  history: string[];
  /** Absolute. Needed to start, but not to be changed. */
  alsoReads?: string[];
}

/** How to run one client headless, with the prompt on standard input. A reader may throw on what it does not know. */
export interface Driver {
  args(terms: RunTerms): string[];
  read(event: unknown): ClientReport[];
  /** The variables that hold its login and settings. */
  variables?: RegExp;
  env?: Record<string, string>;
  home?(): ClientHome;
  /** For a client whose stream gives tokens only at the end. `folder` is one of its `history`. */
  transcript?: { folder: string; glob(session: string): string; read(record: unknown): ClientReport[] };
  readUsageFile?(content: unknown): ClientReport[];
  /** It stops at the allowance by itself, and only then gives exact figures. */
  keepsAllowance?: boolean;
  /** How it can pass the cap by more than one call, which is said before it starts. Null if it cannot. */
  gapInCap: string | null;
}
