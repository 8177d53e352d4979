import type { Engagement } from "../../agent/outside/engagement.ts";
import { OutsideWork } from "../../agent/outside/outside-work.ts";
import { clip } from "../../base/text.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { withoutHoldouts } from "../holdouts.ts";
import type { Reader } from "./reader.ts";

const LIMITS = { turns: 20, seconds: 600 };
const MAX_PROBLEM_LENGTH = 400;

const WHERE = "Your folder holds the project as it was before the patch. Read in it if you need to, and run nothing.";

/**
 * One new run of the agent, in a copy that is thrown away. The copy is without the patch, since a client takes files
 * such as AGENTS.md for instructions.
 */
export function outsideReader(engagement: Engagement): Reader {
  return {
    name: engagement.agent.name,
    async ask({ context, task: issue, tree, system, prompt, onUnpriced }) {
      const work = new OutsideWork(engagement, {
        issue,
        context: underTrial(context),
        tree: await withoutHoldouts(context, tree),
        limits: LIMITS,
        emit: (event) => event.type === "unpriced" && onUnpriced(event.text),
      });
      try {
        await work.open();
        const end = await work.run([system, WHERE, prompt].join("\n\n"));
        if (end.kind !== "left") return { problem: end.reason };
        return end.hasFailed ? { problem: `it failed: ${clip(end.said, MAX_PROBLEM_LENGTH)}` } : { text: end.said };
      } finally {
        work.close();
      }
    },
  };
}
