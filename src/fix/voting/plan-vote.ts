import * as z from "zod";
import { declared } from "../../agent/loop.ts";
import type { MeteredModel } from "../../agent/metered-model.ts";
import { groupBy } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { FixTask } from "../fixer.ts";
import { samplingFor } from "./samples.ts";

const diagnosis = z.object({
  file: z.string().describe("The source file that holds the fault."),
  function: z.string().describe("The function that holds it, by its name alone."),
  change: z.string().describe("The cause and the change that mends it, in two sentences."),
});

type ModelDiagnosis = z.output<typeof diagnosis>;

/** Draws short diagnoses, and returns the majority's as an instruction. Empty if none came, as when the budget is out. */
export async function voteOnPlan(
  model: MeteredModel,
  task: FixTask,
  prompt: { system: string; opening: string },
): Promise<string> {
  const { signal, contract } = task.context;
  const tools = declared({
    diagnose: { description: "States where the fault is, and what to change.", input: diagnosis },
  });
  const messages = [
    {
      role: "user" as const,
      content: `${prompt.opening}\n\nChange nothing yet. Give your diagnosis, by calling diagnose.`,
    },
  ];
  const diagnoses: ModelDiagnosis[] = [];
  let samples = 0;
  for (; samples < contract.config.agent.fix.samples; samples++) {
    const answer = await model.ask({
      issue: task.issue,
      system: prompt.system,
      messages,
      tools,
      mustCall: "diagnose",
      sampling: samplingFor(task.sampling, samples),
      signal,
    });
    if (answer.kind !== "reply") break;
    for (const text of answer.notes) task.emit({ type: "note", text });
    const parsed = diagnosis.safeParse(answer.calls[0]?.input);
    if (parsed.success) diagnoses.push(parsed.data);
  }

  const placeOf = (found: ModelDiagnosis): string =>
    `${found.function.replace(/\(.*/, "").trim()} in ${found.file.replace(/^\.\//, "")}`;
  const groups = [...groupBy(diagnoses, placeOf)]
    .sort(([, one], [, other]) => other.length - one.length)
    .map(([place, agreeing]) => ({ votes: agreeing.length, choice: clip(`${place}: ${agreeing[0]?.change}`, 1000) }));
  const [majority] = groups;
  if (!majority) return "";
  task.emit({ type: "voted", vote: { on: "plan", samples, basis: "the function that they name", groups } });
  return `Carry out this plan, which ${majority.votes} of ${samples} independent diagnoses agree on:\n${majority.choice}`;
}
