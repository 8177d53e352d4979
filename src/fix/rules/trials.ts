import os from "node:os";
import { digestOf } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { selectAffected } from "../../judge/affected.ts";
import { CleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { couldClash } from "../checks/clashes.ts";
import type { Failing, TracedFailures } from "../coverage/executed-lines.ts";
import type { SourceFile } from "../coverage/statements.ts";
import { objections, unmet } from "../examine.ts";
import { type Correction, correctedText, keyOf } from "./corrections.ts";
import { type RuleOut, Sieve } from "./sieve/sieve.ts";
import { withFiles } from "./with-files.ts";

const MAX_ROOMS = 4;

/** For each trial so far, the failing tests that it left failing. Issues on one tree share it. */
export type TrialMemory = Map<string, Set<string>>;

/** A correction that takes this much longer than the code as it stands has made it loop. */
function patience(usualMs: number): number {
  return 3 * usualMs + 2000;
}

const hasFailed = ({ status }: SuiteTest): boolean => status === "failed";
const hangs = ({ failure }: SuiteTest): boolean => failure?.kind === "hang";

/** The quick run that most corrections fail: the failing tests of one suite. */
interface Screen {
  id: string;
  suite: Suite;
  only: SuiteTest[];
  timeoutMs: number;
  /** They are all the tests that there are, so the run that would follow shows as much. */
  isWhole: boolean;
}

const correctedFiles = (correction: Correction): Map<SourceFile, string> =>
  new Map([[correction.at.statement.file, correctedText(correction)]]);

/** A coverage floor or a plug-in may fail a run of some tests, which goes by those tests' results. */
const doubtOfPart = ({ doubt }: SuiteRun): SuiteRun["doubt"] => (doubt?.cause === "disagreement" ? null : doubt);

/**
 * What the suites do with a correction, if the targets pass and nothing fails that does not in `runs`. The tests that
 * it cannot affect keep their results, until the judge runs them all.
 */
export async function passesWith(
  context: JudgeContext,
  room: CleanRoom,
  correction: Correction,
  { tree, targets, runs: before }: Failing,
): Promise<SuiteRun[] | null> {
  const affected = await selectAffected(context, {
    tree,
    targets,
    changed: [correction.at.file],
    known: testsOf(before),
  });
  const runs: SuiteRun[] = [];
  await withFiles(room, correctedFiles(correction), async () => {
    for (const old of before) {
      const { suite, options } = affected.find((one) => one.suite.name === old.suite) ?? {};
      const timeoutMs = Math.min((suite?.timeout ?? 0) * 1000, patience(old.durationMs));
      const run = suite ? await room.run(suite, { ...options, timeoutMs }) : old;
      const ran = new Set([...(options?.files ?? []), ...run.tests.map(({ file }) => file)]);
      const kept = old.tests.filter(({ file }) => !ran.has(file));
      runs.push(options?.files ? { ...run, tests: [...run.tests, ...kept], doubt: doubtOfPart(run) } : run);
    }
  });
  const reasons = objections(context.contract, targets, { runs: before, findings: [] }, { runs, findings: [] });
  return reasons.length === 0 ? runs : null;
}

/** Tries corrections to one tree, each in a fixer's clean room. */
export class Trials {
  readonly rooms: CleanRoom[] = [];
  private readonly screens: Screen[] = [];
  private readonly sieves: Sieve[] = [];
  private readonly failing: Failing;
  private readonly failures: Set<string>;

  constructor(
    private readonly context: JudgeContext,
    private readonly traced: TracedFailures,
    private readonly memory: TrialMemory,
  ) {
    this.failing = traced.failing;
    this.failures = new Set(testsOf(this.failing.runs).filter(hasFailed).map(testKey));
  }

  /** Opens the rooms, and times the failing tests as they stand. */
  async open(): Promise<void> {
    const { context, failing } = this;
    const count = (await couldClash(context, failing.tree)) ? 1 : Math.min(MAX_ROOMS, os.availableParallelism());
    while (this.rooms.length < count) this.rooms.push(new CleanRoom(context, "fixer"));
    for (const room of this.rooms) await room.load(failing.tree);
    for (const suite of context.contract.suites) {
      const targets = failing.targets.filter((test) => test.suite === suite.name);
      if (targets.length === 0) continue;
      // Other issues' failures run too: they cost little more, and those issues need not try the same again.
      const others = testsOf(failing.runs).filter(
        (test) => test.suite === suite.name && hasFailed(test) && !hangs(test),
      );
      const only = [...new Map([...others, ...targets].map((test) => [test.id, test])).values()];
      const usual = targets.some(hangs) ? undefined : await this.rooms[0]?.run(suite, { only });
      const id = digestOf([failing.tree, only.map(testKey)]);
      const timeoutMs = patience(usual?.durationMs ?? 1000);
      this.screens.push({
        id,
        suite,
        only,
        timeoutMs,
        isWhole: testsOf(failing.runs).length === targets.length && !targets.some(hangs),
      });
      this.sieves.push(new Sieve(context, this.traced, suite, { usualMs: usual?.durationMs ?? timeoutMs, timeoutMs }));
    }
  }

  /** Tells `ruleOut` of the corrections that are not worth a run of their own. */
  async sift(room: CleanRoom, corrections: Correction[], ruleOut: RuleOut): Promise<void> {
    const left = new Set(corrections);
    for (const sieve of this.sieves) await sieve.sift(room, left, ruleOut);
  }

  close(): void {
    for (const room of this.rooms) room.close();
  }

  /** What every suite does with the correction, if the targets pass and nothing else breaks. Otherwise null. */
  async attempt(room: CleanRoom, correction: Correction): Promise<SuiteRun[] | null> {
    for (const screen of this.screens.filter(({ isWhole }) => !isWhole)) {
      const key = screen.id + keyOf(correction);
      const stillRed =
        this.memory.get(key) ?? (await withFiles(room, correctedFiles(correction), () => this.screen(room, screen)));
      this.memory.set(key, stillRed);
      if (this.failing.targets.some((target) => stillRed.has(testKey(target)))) return null;
    }
    return passesWith(this.context, room, correction, this.failing);
  }

  /** The screen's tests that the correction does not mend. One that breaks something mends nothing. */
  private async screen(room: CleanRoom, { suite, only, timeoutMs }: Screen): Promise<Set<string>> {
    const bail = this.failures.size === this.failing.targets.length;
    const run = await room.run(suite, { only, bail, timeoutMs });
    const tests = testsOf([run]);
    const isLost =
      doubtOfPart(run) || tests.some((test) => hasFailed(test) && (bail || !this.failures.has(testKey(test))));
    return new Set((isLost ? only : only.filter((test) => unmet([test], tests).length > 0)).map(testKey));
  }
}
