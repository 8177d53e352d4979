import type { SpendingTask } from "../../budget/ledger.ts";
import type { JudgeContext } from "../../judge/context.ts";

/** All that a reader gets. It remembers nothing from one question to the next. */
export interface ReaderQuestion {
  context: JudgeContext;
  task: SpendingTask;
  /** The tree before the patch. */
  tree: string;
  system: string;
  prompt: string;
  /** Told if the reading cost more than the ledger knows. */
  onUnpriced(text: string): void;
}

export type ReaderAnswer = { text: string } | { problem: string };

/** A model or an outside agent that reads patches. */
export interface Reader {
  name: string;
  ask(question: ReaderQuestion): Promise<ReaderAnswer>;
}

export function absentReader(name: string, problem: string): Reader {
  return { name, ask: async () => ({ problem }) };
}
