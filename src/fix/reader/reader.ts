import type { MeteredModel } from "../../agent/metered-model.ts";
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

/** One call with no tools, so nothing in a patch can make it act. */
export function modelReader(model: MeteredModel, name: string): Reader {
  return {
    name,
    async ask({ context: { signal }, task: issue, system, prompt }) {
      const messages = [{ role: "user" as const, content: prompt }];
      const answer = await model.ask({ issue, system, messages, sampling: {}, signal });
      return answer.kind === "reply" ? { text: answer.text } : { problem: answer.reason };
    },
  };
}

export function localReader(name: string): Reader {
  return absentReader(name, "a local model is too small to judge a patch.");
}
