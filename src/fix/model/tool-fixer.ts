import * as z from "zod";
import { runLoop } from "../../agent/loop.ts";
import type { MeteredModel } from "../../agent/metered-model.ts";
import { defineTool, type Tool, ToolProblem } from "../../agent/tool.ts";
import { editTool, readTool, searchTool } from "../../agent/tools/files.ts";
import { shellTool } from "../../agent/tools/shell.ts";
import { Workbench } from "../../agent/workbench.ts";
import { clip } from "../../base/text.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import { patchBetween } from "../../repo/trees.ts";
import { evidenceFinder } from "../cause/evidence.ts";
import { checkTree, type TargetChecker } from "../checks/target-check.ts";
import type { Attempt, Fixer, FixTask } from "../fixer.ts";
import { openingMessage, pinsText, systemPrompt } from "../prompt.ts";
import { PatchReview, type ReviewStep, type SecondReader } from "../review/patch-review.ts";
import { voteOnPlan } from "../voting/plan-vote.ts";

/** A model that only talks, this many turns in a row, is not going to act. */
const MAX_IDLE_TURNS = 3;
const MAX_REASON_LENGTH = 1000;

const TARGETS_PASS =
  "The targets pass. Finish the change if more belongs to it, such as its other callers, and remove any debugging " +
  "output or scratch file. When it is whole, answer without a tool call, saying what you changed. The judge then rules.";

/** The tests of this very name or file; if there are none, those whose name holds the words. */
export function testsNamed(tests: SuiteTest[], words: string): SuiteTest[] {
  const running = tests.filter(({ status }) => status !== "skipped");
  const exact = running.filter(({ name, file }) => name === words || file === words);
  const found = exact.length > 0 ? exact : running.filter(({ name }) => name.includes(words));
  if (found.length > 0) return found;
  throw new ToolProblem(`No test that runs has "${words}" in its name, or as its file.`);
}

function runTestsTool(task: FixTask, bench: Workbench, checker: TargetChecker): Tool {
  const input = z.object({
    test: z.string().min(1).optional().describe("A test's name, a part of one, or a test file's path."),
    all: z.boolean().optional(),
  });
  const description = "Runs the target tests, one that you name, or all. Shows the failures and what was printed.";
  return defineTool(description, input, async ({ test, all }) => {
    const { details, output } = await (test && !all
      ? checkTree({ ...task, targets: testsNamed(testsOf(task.runs), test) }, bench.tree, "targets")
      : checker.check(bench.tree, all ? "all" : "targets"));
    return `${test && !all ? details.replace("The targets pass", "The named tests pass") : details}\n\nOutput:\n${output}`;
  });
}

/** What a model works on an issue with. */
function fixTools(task: FixTask, bench: Workbench, checker: TargetChecker): Record<string, Tool> {
  return {
    read: readTool(bench),
    search: searchTool(bench),
    edit: editTool(bench),
    shell: shellTool(bench, task.targets),
    "run-tests": runTestsTool(task, bench, checker),
  };
}

/** One model's attempt on one issue. */
class ToolAttempt {
  readonly bench: Workbench;
  private checkedTree: string;
  private gaveUp: string | null = null;
  private idleTurns = 0;

  constructor(
    private readonly task: FixTask,
    private readonly patches: PatchReview,
  ) {
    this.bench = new Workbench(task.context, task.tree, ({ rule, reason }) =>
      task.emit({ type: "refused", rule, reason }),
    );
    this.checkedTree = task.tree;
  }

  tools(): Record<string, Tool> {
    const giveUp = defineTool(
      "Ends the work honestly, when no correct change to the source can make the tests pass.",
      z.object({
        reason: z.string().trim().min(1).describe("What a person should know, such as which tests contradict."),
      }),
      async ({ reason }) => {
        this.gaveUp = reason;
        return "Noted.";
      },
    );
    return { ...fixTools(this.task, this.bench, this.patches.checker), "give-up": giveUp };
  }

  /** A change is checked at once. The judge waits until the model is done, since a fix may take several edits. */
  async review({ acted, said }: { acted: boolean; said: string }): Promise<ReviewStep> {
    const { patches } = this;
    const { tree } = this.bench;
    if (this.gaveUp !== null) return { end: await patches.givenUp(clip(this.gaveUp, MAX_REASON_LENGTH)) };
    this.idleTurns = acted ? 0 : this.idleTurns + 1;
    if (acted) {
      const hasChanged = tree !== this.checkedTree;
      this.checkedTree = tree;
      const failure = await patches.check(tree);
      if (failure !== null) patches.checker.warmUp(tree);
      return { tell: hasChanged ? (failure ?? TARGETS_PASS) : "" };
    }
    const step = await patches.offer(tree, said);
    if ("end" in step) return step;
    patches.checker.warmUp(tree);
    if (this.idleTurns < MAX_IDLE_TURNS) return step;
    const reason = `The model stopped acting before the judge agreed. It said: ${clip(said.trim(), MAX_REASON_LENGTH)}`;
    return { end: await patches.cutOff(tree, "unfixed", reason) };
  }
}

/** The fixer for a model that can use tools. */
export function toolFixer(model: MeteredModel, workers: number, second: SecondReader | null): Fixer {
  const evidenceFor = evidenceFinder();

  async function attempt(task: FixTask): Promise<Attempt> {
    const { contract, signal } = task.context;
    const { maxTurnsPerIssue, pinEveryTurns, samples, vote } = contract.config.agent.fix;
    const scrub = scrubberOf(task.context);
    const evidence = await evidenceFor(task);
    const system = scrub(await systemPrompt(task));
    const opening = scrub(await openingMessage(task, evidence.text));
    const plan = vote === "plan" && samples > 1 ? await voteOnPlan(model, task, { system, opening }) : "";

    const patches = new PatchReview(task, evidence.culprit, second);
    const work = new ToolAttempt(task, patches);
    try {
      await work.bench.open();
      patches.checker.warmUp(task.tree);
      const ending = await runLoop<Attempt>(model, {
        issue: task.issue,
        maxTurns: maxTurnsPerIssue,
        sampling: task.sampling,
        emit: task.emit,
        system,
        scrub,
        signal,
        opening: `${opening}\n\n${plan}`.trim(),
        tools: work.tools(),
        pins: { text: pinsText(task), everyTurns: pinEveryTurns },
        state: () => work.bench.tree,
        diff: async (from, to) => String(await patchBetween(task.context.repo, from, to)),
        review: (turn) => work.review(turn),
      }).catch((error: unknown) => patches.salvage(work.bench.tree, error));
      if ("end" in ending) return ending.end;
      return await patches.cutOff(work.bench.tree, ending.limit === "budget" ? "budget" : "unfixed", ending.reason);
    } finally {
      work.bench.clean.close();
      await patches.checker.close();
    }
  }
  return { name: "model", workers, attempt };
}
