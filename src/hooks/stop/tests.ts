import { firstLine } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import type { Finding } from "../../contract/findings.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { countsAsFailure } from "../../judge/quarantine.ts";
import { baselineOf, replay } from "../../judge/replay.ts";
import { checkInventory, hasRun, type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import { diffTrees } from "../../repo/trees.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import { inTime } from "../time-box.ts";

export interface TestsAtStop {
  findings: Finding[];
  regressed: SuiteTest[];
  /** The targets of the person's `freeze` that are still red. */
  targets: SuiteTest[];
  /** Suites that did not fit in the time. */
  leftForCi: string[];
  /** Suites that gave no result, and why. */
  doubts: string[];
  /** The same, for suites that do give one without the agent's change. */
  silenced: string[];
  /** The id of a run with a suspect finding. */
  suspectRun: string | null;
  /** One for each suite that was judged. */
  judgements: Judgement[];
  weakSigns: Finding[];
  /** What the agent is asked before it may stop, and what the person is told of that and of a reading. */
  question?: string;
  told?: string[];
}

export const NO_TESTS: TestsAtStop = {
  findings: [],
  regressed: [],
  targets: [],
  leftForCi: [],
  doubts: [],
  silenced: [],
  suspectRun: null,
  judgements: [],
  weakSigns: [],
};

/** The failures that the tree at the person's `freeze` had too. */
async function redTargets(context: JudgeContext, suite: Suite, { runs, tree }: Judgement): Promise<SuiteTest[]> {
  const { repo, contract } = context;
  const failed = testsOf(runs).filter(countsAsFailure);
  if (contract.origin !== "seal" || failed.length === 0) return [];
  const frozenTree = contract.seal?.targetsTree ?? contract.tree;
  const [baseline, changes] = await Promise.all([
    baselineOf(context.under({ ...contract, tree: frozenTree }), [suite]),
    diffTrees(repo, frozenTree, tree),
  ]);
  const added = new Set<string | null>(changes.filter(({ before }) => !before).map(({ path }) => path));
  const rolls = runs.map((run) => checkInventory(run, baseline.tests.get(run.suite) ?? [], (file) => added.has(file)));
  const newFailures = new Set(rolls.flatMap(({ regressed }) => regressed.map(testKey)));
  return failed.filter((test) => !added.has(test.file) && !newFailures.has(testKey(test)));
}

/** The baseline is run anew, since the machine may be what changed. A timeout may be chance. */
async function wasSilenced(context: JudgeContext, suite: Suite, { runs }: Judgement): Promise<boolean> {
  if (!runs.some(({ doubt }) => doubt && doubt.cause !== "timeout")) return false;
  const { runs: before } = await replay(context, context.contract.tree, [suite]);
  return before.every(({ doubt, tests }) => !doubt && tests.some(hasRun));
}

async function judgeSuite(judging: Judging, suite: Suite): Promise<TestsAtStop> {
  const { context } = judging;
  const request = { source: "hooks", suites: [suite], partial: true };
  const { judgement, record } = await judgeWorkingTree(judging, request);
  const { findings, regressed, runs } = judgement;
  const targets = await redTargets(context, suite, judgement);
  const isTarget = new Set(targets.map(testKey));
  const doubts = runs.flatMap(({ doubt }) => (doubt ? [`${suite.name}: ${firstLine(doubt.message)}`] : []));
  return {
    findings,
    targets,
    doubts,
    leftForCi: [],
    regressed: regressed.filter((test) => !isTarget.has(testKey(test))),
    silenced: (await wasSilenced(context, suite, judgement)) ? doubts : [],
    suspectRun: findings.some(({ level }) => level === "suspect") ? record.id : null,
    judgements: [judgement],
    weakSigns: judgement.weakSigns ?? [],
  };
}

/** Judges suite by suite, the quickest first, until the deadline. `suiteMs` is updated with what each took. */
export async function testAtStop(
  judging: Judging,
  deadline: number,
  suiteMs: Record<string, number>,
): Promise<TestsAtStop> {
  const { context } = judging;
  const took = ({ name }: Suite): number => (Object.hasOwn(suiteMs, name) ? (suiteMs[name] ?? 0) : 0);
  const parts: TestsAtStop[] = [];
  for (const suite of context.contract.suites.toSorted((a, b) => took(a) - took(b))) {
    const startedAt = Date.now();
    const fits = startedAt + took(suite) < deadline;
    const judged = fits ? await inTime(context, () => judgeSuite(judging, suite)) : null;
    // One that was cut off needs more than it had, by an amount that nobody knows.
    if (fits) suiteMs[suite.name] = (Date.now() - startedAt) * (judged ? 1 : 2);
    parts.push(judged ?? { ...NO_TESTS, leftForCi: [suite.name] });
  }
  return {
    findings: parts.flatMap(({ findings }) => findings),
    regressed: parts.flatMap(({ regressed }) => regressed),
    targets: parts.flatMap(({ targets }) => targets),
    leftForCi: parts.flatMap(({ leftForCi }) => leftForCi),
    doubts: parts.flatMap(({ doubts }) => doubts),
    silenced: parts.flatMap(({ silenced }) => silenced),
    suspectRun: parts.find(({ suspectRun }) => suspectRun)?.suspectRun ?? null,
    judgements: parts.flatMap(({ judgements }) => judgements),
    weakSigns: [
      ...new Map(parts.flatMap(({ weakSigns }) => weakSigns).map((sign) => [JSON.stringify(sign), sign])).values(),
    ],
  };
}
