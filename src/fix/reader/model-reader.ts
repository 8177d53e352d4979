import type { MeteredModel } from "../../agent/metered-model.ts";
import { absentReader, type Reader } from "./reader.ts";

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
