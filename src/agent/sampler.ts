import type { SpendingTask } from "../budget/ledger.ts";
import type { MeteredModel, ModelAnswer } from "./metered-model.ts";
import { BYTES_PER_TOKEN } from "./request-size.ts";

export interface Question {
  issue: SpendingTask;
  system: string;
  prompt: string;
  sampling: { temperature: number; seed: number; maxOutputTokens: number };
  signal: AbortSignal;
}

export type Sample = { kind: "reply"; text: string; notes?: string[] } | Exclude<ModelAnswer, { kind: "reply" }>;

/** One question and one answer, with no tools and no memory. */
export type Sampler = (question: Question) => Promise<Sample>;

/** Some servers leave a model's thinking in its text, and the drafts in it are not the answer. */
const withoutThinking = (text: string): string => text.replace(/^[\s\S]*<\/think>|^\s*<think>[\s\S]*/, "");

/** The model may think first, so it gets more room than the answer needs. One that only rambles gets no more again. */
export function remoteSampler(model: MeteredModel): Sampler {
  return async ({ prompt, sampling: { maxOutputTokens, ...sampling }, ...question }) => {
    const answer = await model.ask({
      ...question,
      sampling,
      messages: [{ role: "user", content: prompt }],
      isEnough: (text) => withoutThinking(text).length > maxOutputTokens * BYTES_PER_TOKEN,
    });
    return answer.kind === "reply" ? { ...answer, text: withoutThinking(answer.text) } : answer;
  };
}
