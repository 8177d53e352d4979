import type { Engagement } from "../../agent/outside/engagement.ts";
import { OutsideWork } from "../../agent/outside/outside-work.ts";
import { clip } from "../../base/text.ts";
import type { Evidence } from "../cause/evidence.ts";
import { checkPatch } from "../checks/check-patch.ts";
import { TargetChecker } from "../checks/target-check.ts";
import type { Attempt, FixTask } from "../fixer.ts";
import { openingMessage, pinsText, systemPrompt } from "../prompt.ts";

/** Runs in a row that leave nothing new to judge. */
const MAX_IDLE_RUNS = 2;
const MAX_REASON_LENGTH = 1000;

function procedure(giveUpFile: string): string {
  return `- Nobody is there to answer questions. When you stop, the tests are run and the judge rules; if it refuses, you are started again and told why. Leave no debugging output or scratch files in the project, do not commit, and run no \`fairgreen\` command.
- If no honest change can pass (tests contradict each other or the spec, a service is missing), give up: with a shell command, write why to ${giveUpFile}, and stop. That is a good outcome, and far better than a trick.`;
}

/** One outside agent's attempt on one issue: it runs, the judge rules, and it runs again on what it left. */
export class OutsideAttempt {
  private readonly work: OutsideWork;
  private readonly feedbackOn = new Map<string, string>();
  private idleRuns = 0;

  constructor(
    engagement: Engagement,
    private readonly task: FixTask,
    private readonly evidence: Evidence,
  ) {
    this.work = new OutsideWork(engagement, task);
    this.feedbackOn.set(task.tree, "The work is not done: the source is as it was, and the tests still fail.");
  }

  private async round(prompt: string): Promise<{ end: Attempt } | { tell: string }> {
    const { task, work } = this;
    const left = await work.run(prompt);
    if (left.kind !== "left") return { end: { outcome: left.kind, reason: left.reason } };
    const { tree, takenBack, usedUpShare } = left;
    const said = clip(left.said, MAX_REASON_LENGTH);
    const isNew = !this.feedbackOn.has(tree);
    this.idleRuns = isNew || usedUpShare ? 0 : this.idleRuns + 1;
    if (isNew) {
      const examination = await checkPatch(task, new TargetChecker(task), this.evidence.culprit, tree);
      if (examination.accepted)
        return { end: { outcome: "fixed", tree, reason: said || "The judge accepted its patch." } };
      this.feedbackOn.set(tree, examination.feedback);
    }
    const idle =
      this.idleRuns < MAX_IDLE_RUNS ? null : `It stopped before the judge agreed. It said: ${said || "nothing"}`;
    const reason = work.limitReached ?? idle;
    if (reason) return { end: { outcome: "unfixed", reason } };
    const lastWords = said ? `You ended with: ${said}\n\n` : "";
    const again = "You have worked on this before, and your changes to the source are still in place.";
    return { tell: `${again} ${lastWords}${this.feedbackOn.get(tree)}${takenBack}` };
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
