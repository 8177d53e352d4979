import { placeholderProblem } from "../agent/tools/placeholders.ts";
import { createQueue, type Queue } from "../base/queue.ts";
import { scrubbedJson } from "../base/secrets.ts";
import { decodeText } from "../base/text.ts";
import type { JudgeContext } from "../judge/context.ts";
import { judge } from "../judge/judge.ts";
import type { Judgement } from "../judge/judgement.ts";
import { scrubberOf } from "../judge/scrubber.ts";
import { type SuiteTest, testKey } from "../judge/test-inventory.ts";
import { applyChanges, type Change, readChanges } from "../repo/trees.ts";
import type { Store } from "../store/store.ts";
import { objections } from "./examine.ts";

interface Assessment {
  judgement: Judgement;
  /** Empty if the changes are a fix. */
  objections: string[];
}

/** Returns a blob, without secrets. Attachments are no JSON, so a judgement that has any is not kept. */
export async function keepJudgement(
  store: Store,
  context: JudgeContext,
  judgement: Judgement,
): Promise<string | undefined> {
  if (judgement.runs.some(({ files }) => files)) return undefined;
  return store.blobs.put(JSON.stringify(scrubbedJson(judgement, scrubberOf(context))));
}

/** Objects to a patch that writes a secret, or the placeholder of one, into a file. The tests may pass with either. */
async function writtenSecrets(context: JudgeContext, changes: readonly Change[]): Promise<string[]> {
  const scrub = scrubberOf(context);
  return (await readChanges(context.repo, changes)).flatMap(({ path, before, after }) => {
    const [old, now] = [before ?? "", after ?? ""];
    const stray = scrub.placeholdersIn(now).find((placeholder) => !old.includes(placeholder));
    if (stray) return [placeholderProblem(path, stray)];
    const isNew = (value: string): boolean => scrub.certain(value) !== value && !old.includes(value);
    const [secret] = [...scrub.hiddenIn(now)].find(([, value]) => isNew(value)) ?? [];
    return secret ? [`The patch writes ${secret} into ${path}. Read it at run time instead.`] : [];
  });
}

/** Asks the judge about a session's patches, once for each tree. */
export class SessionJudge {
  private readonly judgements = new Map<string, Promise<Judgement>>();
  private readonly flaky = new Set<string>();

  /** The judge runs `inTurn`, and always alone: a suite may own a port or a database. */
  constructor(
    private readonly context: JudgeContext,
    readonly inTurn: Queue = createQueue(),
  ) {}

  /** What these tests do is held neither for nor against a patch. */
  disregard(tests: readonly SuiteTest[]): void {
    for (const test of tests) this.flaky.add(testKey(test));
  }

  /** Takes over what another job of the session kept with `keepJudgement`, so that its tree is not judged again. */
  async recall({ blobs }: Store, blob: string): Promise<void> {
    const judgement = JSON.parse(decodeText(await blobs.get(blob))) as Judgement;
    this.judgements.set(judgement.tree, Promise.resolve(judgement));
  }

  private steady({ runs, findings }: Judgement): Pick<Judgement, "runs" | "findings"> {
    const steadyRuns = runs.map(({ suite, tests, ...run }) => {
      return { ...run, suite, tests: tests.filter((test) => !this.flaky.has(testKey({ ...test, suite }))) };
    });
    return { findings, runs: steadyRuns };
  }

  /** A caller that holds the turn already gives a queue of its own. */
  async assess(
    base: Judgement,
    changes: Change[],
    targets: SuiteTest[],
    inTurn: Queue = this.inTurn,
  ): Promise<Assessment> {
    const tree = await applyChanges(this.context.repo, base.tree, changes);
    const pending = this.judgements.get(tree) ?? inTurn(() => judge(this.context, tree, { partial: true }));
    this.judgements.set(tree, pending);
    const judgement = await pending;
    const found = objections(this.context.contract, targets, this.steady(base), this.steady(judgement));
    return { judgement, objections: [...found, ...(await writtenSecrets(this.context, changes))] };
  }
}
