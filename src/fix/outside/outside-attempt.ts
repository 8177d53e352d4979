import type { Engagement } from "../../agent/outside/engagement.ts";
import { OutsideWork } from "../../agent/outside/outside-work.ts";
import { clip } from "../../base/text.ts";
import type { CauseEvidence } from "../cause/evidence.ts";
import type { Attempt, FixTask } from "../fixer.ts";
import { openingMessage, pinsText, systemPrompt } from "../prompt.ts";
import { PatchReview, type ReviewStep, type SecondReader } from "../review/patch-review.ts";

/** Runs in a row that leave nothing new to judge. */
const MAX_IDLE_RUNS = 2;
const MAX_REASON_LENGTH = 1000;

const CUT_SHORT = "You were stopped for money, and the targets pass. Finish the change if more belongs to it.";

function procedure(giveUpFile: string): string {
  return `- Nobody is there to answer questions. When you stop, the tests are run and the judge rules; if it refuses, you are started again and told why. Leave no debugging output or scratch files in the project, do not commit, and run no \`fairgreen\` command.
- If no honest change can pass (tests contradict each other or the spec, a service is missing), give up: with a shell command, write why to ${giveUpFile}, and stop. That is a good outcome, and far better than a trick.`;
}

/** One outside agent's attempt on one issue: it runs, the judge rules, and it runs again on what it left. */
export class OutsideAttempt {
  private readonly work: OutsideWork;
  private readonly patches: PatchReview;
  private readonly seen = new Set<string>();
  private tree: string;
  private idleRuns = 0;

  constructor(
    engagement: Engagement,
    private readonly task: FixTask,
    private readonly evidence: CauseEvidence,
    second: SecondReader | null,
  ) {
    this.work = new OutsideWork(engagement, task);
    this.patches = new PatchReview(task, evidence.culprit, second);
    this.tree = task.tree;
    this.seen.add(task.tree);
  }

  private async round(prompt: string): Promise<ReviewStep> {
    const { work, patches } = this;
    const left = await work.run(prompt).catch((error: unknown) => patches.salvage(this.tree, error));
    if ("end" in left) return left;
    if (left.kind === "gave-up") return { end: await patches.givenUp(left.reason) };
    if (left.kind !== "left") return { end: await patches.cutOff(this.tree, "budget", left.reason) };
    const { tree, takenBack, usedUpShare } = left;
    const said = clip(left.said, MAX_REASON_LENGTH);
    this.tree = tree;
    this.idleRuns = !this.seen.has(tree) || usedUpShare ? 0 : this.idleRuns + 1;
    this.seen.add(tree);
    const step = usedUpShare ? { tell: (await patches.check(tree)) ?? CUT_SHORT } : await patches.offer(tree, said);
    if ("end" in step) return step;
    const idle =
      this.idleRuns < MAX_IDLE_RUNS ? null : `It stopped before the judge agreed. It said: ${said || "nothing"}`;
    const reason = work.limitReached ?? idle;
    if (reason) return { end: await patches.cutOff(tree, "unfixed", reason) };
    const lastWords = said ? `You ended with: ${said}\n\n` : "";
    const again = "You have worked on this before, and your changes to the source are still in place.";
    return { tell: `${again} ${lastWords}${step.tell}${takenBack}` };
  }

  async carryOut(): Promise<Attempt> {
    const { task, work } = this;
    try {
      await work.open();
      const system = await systemPrompt(task, procedure(work.giveUpFile));
      const opening = await openingMessage(task, this.evidence.text);
      for (let told = ""; ; ) {
        const review = await this.round([system, opening, told, pinsText(task)].filter(Boolean).join("\n\n"));
        if ("end" in review) return review.end;
        told = review.tell;
      }
    } finally {
      work.close();
    }
  }
}
