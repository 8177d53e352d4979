import type { Sampler } from "../../agent/sampler.ts";
import { restorerFor } from "../../agent/tools/placeholders.ts";
import { plural } from "../../base/text.ts";
import { describeFailures } from "../../judge/describe-failure.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { grammarOf } from "../../languages/languages.ts";
import { withText } from "../../repo/trees.ts";
import { gatherClues, linesOf } from "../cause/clues.ts";
import { rankSuspects, type Suspect } from "../cause/rank.ts";
import type { Attempt, Fixer, FixTask } from "../fixer.ts";
import { hintsText, pinsText, rulesFor } from "../prompt.ts";
import { PatchReview, type SecondReader } from "../review/patch-review.ts";
import { sourceOf, withRewrite } from "./rewrite.ts";

const MAX_SUSPECTS = 3;
/** A small model loses its way in a longer function. */
const MAX_FUNCTION_LINES = 60;
const FIRST_TEMPERATURE = 0.2;
const LATER_TEMPERATURE = 0.8;

/** Room for the function twice over, at about three characters a token, and a few words around it. */
const answerTokens = (code: string): number => 160 + Math.ceil((2 * code.length) / 3);

const SYSTEM = "You are an expert programmer. You fix bugs, and answer with code only.";

function promptFor(task: FixTask, suspect: Suspect, testCode: string): string {
  const language = grammarOf(suspect.file);
  const fenced = (code: string): string => `\`\`\`${language}\n${code}\n\`\`\``;
  return [
    `This function has a bug:\n${fenced(sourceOf(suspect))}`,
    testCode && `This test is right, and fails:\n${fenced(testCode)}`,
    describeFailures("The failure:", task.targets.slice(0, 2)),
    hintsText(task, { withPatches: false }),
    pinsText(task),
    `Write the whole corrected function \`${suspect.name}\`.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** For a model too small to drive tools: it rewrites one function at a time, and the judge sifts the answers. */
export function samplingFixer(ask: Sampler, workers: number, second: SecondReader | null = null): Fixer {
  async function drawAnswers(task: FixTask, patches: PatchReview): Promise<Attempt> {
    const { repo, contract, signal } = task.context;
    const { samplesPerFunction, maxTurnsPerIssue } = contract.config.agent.fix;
    const scrub = scrubberOf(task.context);
    const system = scrub([SYSTEM, await rulesFor(task)].filter(Boolean).join("\n\n"));
    const clues = await gatherClues(task);
    const testCode = clues.tests
      .slice(0, 2)
      .map((test) => linesOf(test).join("\n"))
      .join("\n\n");
    const suspects = rankSuspects(clues)
      .filter(({ name, startLine, endLine }) => name && endLine - startLine < MAX_FUNCTION_LINES)
      .slice(0, MAX_SUSPECTS);
    if (suspects.length === 0)
      return { outcome: "unfixed", reason: "No short function of the source could be tied to the failure." };

    const draws = suspects.flatMap((suspect) =>
      Array.from({ length: samplesPerFunction }, (_, seed) => ({ suspect, seed })),
    );
    const tried = new Set([task.tree]);
    let turn = 0;
    for (const { suspect, seed } of draws.slice(0, maxTurnsPerIssue)) {
      const temperature = seed === 0 ? (task.sampling.temperature ?? FIRST_TEMPERATURE) : LATER_TEMPERATURE;
      const drawn = (task.sampling.seed ?? 0) * samplesPerFunction + seed + 1;
      const sampling = { temperature, seed: drawn % 2 ** 31, maxOutputTokens: answerTokens(sourceOf(suspect)) };
      task.emit({ type: "progress", step: `the model rewrites ${suspect.name}` });
      const prompt = scrub(promptFor(task, suspect, testCode));
      patches.checker.warmUp(task.tree);
      const sample = await ask({ issue: task.issue, system, prompt, sampling, signal });
      if (sample.kind !== "reply")
        return { outcome: sample.kind === "budget" ? "budget" : "unfixed", reason: sample.reason };
      for (const text of sample.notes ?? []) task.emit({ type: "note", text });
      task.emit({
        type: "turn",
        turn: ++turn,
        said: sample.text,
        actions: [`rewrite ${suspect.name} in ${suspect.file}`],
      });

      const text = withRewrite(suspect, restorerFor(suspect.text, scrub)(sample.text));
      const tree = text === null ? task.tree : await withText(repo, task.tree, suspect.file, text);
      if (tried.has(tree)) continue;
      tried.add(tree);
      const step = await patches.offerLast(tree);
      if ("tell" in step) continue;
      const reason = `The model rewrote ${suspect.name} in ${suspect.file}.`;
      return step.end.outcome === "fixed" ? { ...step.end, reason } : step.end;
    }
    const names = suspects.map(({ name }) => name).join(", ");
    return { outcome: "unfixed", reason: `The judge accepted none of ${plural(turn, "answer")} for ${names}.` };
  }

  function attempt(task: FixTask): Promise<Attempt> {
    const patches = new PatchReview(task, null, second);
    return drawAnswers(task, patches).finally(() => patches.checker.close());
  }
  return { name: "model", workers, attempt };
}
