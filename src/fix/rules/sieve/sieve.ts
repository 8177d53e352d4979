import fs from "node:fs";
import path from "node:path";
import { lstat, readText, writeJson } from "../../../base/files.ts";
import { runtimeFile } from "../../../base/install.ts";
import type { Suite } from "../../../config/suite-schema.ts";
import type { CleanRoom } from "../../../judge/clean-room.ts";
import type { JudgeContext } from "../../../judge/context.ts";
import type { TracedFailures } from "../../coverage/executed-lines.ts";
import type { Correction } from "../corrections.ts";
import { withFiles } from "../with-files.ts";
import { LOG_FILE, PLAN_FILE, SIEVE_VARIABLE, type SievePlan, type TrialEntry } from "./protocol.ts";
import { type RuledOutAs, readTrials, withControls } from "./read-trials.ts";
import { passingRound, type Round, targetRound } from "./rounds.ts";
import { versionsOf, withSwitches } from "./switches.ts";

const PYTHON_RUNTIME = "fairgreen_sieve.py";
/** Fewer corrections are as cheap to try one by one. */
const MIN_SIFTED = 4;
const MAX_FOR_ALL_TARGETS = 400;
/** So many runs may be spent in vain, beyond those that the sieve has saved. */
const FIRST_CREDIT = 3;

/** The processor time that a trial may take beyond ten times the test's own. Many of the rare ones loop. */
const SPARE_MS = { common: 200, rare: 10 };

/** `gain` is how much further it got the failing tests. */
export type RuleOut = (correction: Correction, as: RuledOutAs, gain: number) => void;

interface SievePace {
  /** One run of the targets, as the code stands. */
  usualMs: number;
  /** A run that shows no progress for this long has hung. */
  timeoutMs: number;
}

/**
 * Rules out most corrections in one process: all are written into the source behind switches, and a test is repeated
 * for each. It decides nothing else. Whatever it cannot rule out, for any reason, is tried in a run of its own.
 */
export class Sieve {
  private credit = FIRST_CREDIT;

  constructor(
    private readonly context: JudgeContext,
    private readonly traced: TracedFailures,
    private readonly suite: Suite,
    private readonly pace: SievePace,
  ) {}

  /** Takes from `left` each correction under which a target or a passing test fails, and tells `ruleOut`. */
  async sift(room: CleanRoom, left: Set<Correction>, ruleOut: RuleOut): Promise<void> {
    const drop: RuleOut = (correction, as, gain) => {
      left.delete(correction);
      ruleOut(correction, as, gain);
    };
    const all = targetRound(this.traced, this.suite);
    // One test rules out nearly all, and a runner takes time even over the repeats that are skipped.
    if (left.size > MAX_FOR_ALL_TARGETS && all.tests.length > 1)
      await this.runRound(room, targetRound(this.traced, this.suite, 1), [...left], drop);
    await this.runRound(room, all, [...left], drop);
    await this.runRound(room, passingRound(this.traced, this.suite, [...left]), [...left], drop);
  }

  private async runRound(room: CleanRoom, round: Round, corrections: Correction[], drop: RuleOut): Promise<void> {
    const batches = round.functions.length > 0 ? [corrections.filter((one) => versionsOf(one))] : [];
    for (let batch = batches.pop(); batch && this.credit > 0; batch = batches.pop()) {
      if (batch.length < MIN_SIFTED) continue;
      const startedAt = performance.now();
      const running = this.traced.lines.map(({ statement }) => statement);
      const switched = withSwitches({ corrections: batch, running, tests: round.functions }, room.room.scratch);
      const order = withControls([...switched.corrections.keys()]);
      const durations = round.standing === "hang" ? [] : round.tests.map(({ durationMs }) => durationMs);
      const isRare = batch.some((one) => one.isRare);
      const limitMs = (isRare ? SPARE_MS.rare : SPARE_MS.common) + 10 * Math.max(0, ...durations);
      const plan = { order, limitMs, sharesProcess: isRare };
      const entries = await withFiles(room, switched.files, () => this.logOf(room, round, plan));
      const { ruledOut, cutOff, gains } = readTrials(order, entries, round.standing);
      for (const [chosen, correction] of switched.corrections) {
        const as = ruledOut.get(chosen);
        if (as) drop(correction, as, gains.get(chosen) ?? 0);
      }
      this.credit += ruledOut.size - Math.max(1, (performance.now() - startedAt) / this.pace.usualMs);
      // One correction that does not compile keeps all from running.
      if (entries.length === 0) batches.push(batch.slice(batch.length >> 1), batch.slice(0, batch.length >> 1));
      else batches.push([...cutOff].flatMap((chosen) => switched.corrections.get(chosen) ?? []));
    }
  }

  private async logOf(room: CleanRoom, { tests }: Round, plan: SievePlan): Promise<TrialEntry[]> {
    const folder = fs.mkdtempSync(path.join(room.room.scratch, "sieve-"));
    const log = path.join(folder, LOG_FILE);
    writeJson(path.join(folder, PLAN_FILE), plan);
    fs.copyFileSync(runtimeFile(PYTHON_RUNTIME), path.join(room.room.scratch, PYTHON_RUNTIME));
    const stalled = new AbortController();
    let size = 0;
    const watch = setInterval(() => {
      const before = size;
      size = lstat(log)?.size ?? 0;
      if (size === before) stalled.abort();
    }, this.pace.timeoutMs + plan.limitMs);
    try {
      const signal = AbortSignal.any([this.context.signal, stalled.signal]);
      const options = { only: tests, env: { [SIEVE_VARIABLE]: folder }, preload: ["sieve-preload.cjs"], signal };
      await room.run(this.suite, options).catch((error: unknown) => {
        if (error !== stalled.signal.reason) throw error;
      });
      // A process that is killed may leave half a line.
      return (readText(log)?.split("\n").slice(0, -1) ?? []).map((line) => JSON.parse(line) as TrialEntry);
    } finally {
      clearInterval(watch);
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
