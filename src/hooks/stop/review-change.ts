import { clip } from "../../base/text.ts";
import { MAX_HOOK_SECONDS } from "../../config/schema.ts";
import { describeSign, firstLookQuestion } from "../../fix/review/first-look.ts";
import { reviewLines } from "../../fix/review/words.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { withReading } from "../../judge/reading.ts";
import { describeReading, type Reading } from "../../judge/reading-words.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import type { Judging } from "../../runs/judging/open.ts";
import { recordRun } from "../../runs/record-run.ts";
import { appendAudit } from "../../store/audit.ts";
import { Cache } from "../../store/cache.ts";
import { inTime, silentIn } from "../time-box.ts";
import type { Turn } from "../watch/activity.ts";
import type { TestsAtStop } from "./tests.ts";

/** A reading has time of its own, as far as the client waits for the hook. */
const READING_MS = 180_000;
const LATEST_MS = (MAX_HOOK_SECONDS + 45) * 1000;
const MAX_ANSWER_LENGTH = 1000;

interface Stop {
  turn: Turn;
  startedAt: number;
  /** The agent's closing words, where its client passes them on. */
  said: string;
}

/** The stop at which a turn was asked about its weaker signs. */
interface AskedStop {
  trees: string;
  tests: TestsAtStop;
}

function isSound({ findings, regressed, targets, silenced }: TestsAtStop): boolean {
  return findings.length + regressed.length + targets.length + silenced.length === 0;
}

async function readInTime(judging: Judging, judgement: Judgement, { startedAt }: Stop): Promise<Reading | null> {
  const signal = AbortSignal.timeout(Math.max(0, Math.round(Math.min(READING_MS, startedAt + LATEST_MS - Date.now()))));
  const context = judging.context.watchedBy({ signal });
  const from = silentIn(context.repo.root, signal);
  const { readChange } = await import("../../fix/reader/on-request.ts");
  const read = await inTime(context, async () => [await readChange(from, { ...judging, context }, judgement)]);
  return read ? (read[0] ?? null) : { by: "a model", state: "not-read", detail: "time ran out." };
}

/** The suites were judged one by one, and the change is read once. An objection gets a run, which a person can accept. */
async function withSecondReader(judging: Judging, tests: TestsAtStop, stop: Stop): Promise<TestsAtStop> {
  const { context, store, state } = judging;
  const [first] = tests.judgements;
  if (!first || !context.contract.config.hooks.secondReader || !isSound(tests)) return tests;
  const all = <Key extends "runs" | "checks" | "repaired">(key: Key): Judgement[Key] =>
    tests.judgements.flatMap((judgement): unknown[] => judgement[key]) as Judgement[Key];
  const whole = { ...first, runs: all("runs"), checks: all("checks"), repaired: all("repaired") };
  const reading = await readInTime(judging, whole, stop);
  if (reading?.state !== "objected") return { ...tests, told: reading ? [describeReading(reading)] : [] };
  const verdict = tests.judgements.find(({ verdict }) => verdict !== "green")?.verdict ?? "green";
  const judgement = withReading({ ...whole, verdict }, reading);
  const { id } = await recordRun(store, { context, judgement, head: state.head, source: "hooks", partial: true });
  return { ...tests, findings: judgement.findings, suspectRun: id };
}

async function withAnswer(
  { context, store, state }: Judging,
  tests: TestsAtStop,
  { said }: Stop,
): Promise<TestsAtStop> {
  const answer = clip(scrubberOf(context)(said.trim()), MAX_ANSWER_LENGTH) || "see its last message.";
  const lines = reviewLines({ firstLook: { signs: tests.weakSigns.map(describeSign), answer } });
  await appendAudit(store, { actor: "agent", action: "explain", subject: state.tree, reason: lines.join("\n") });
  return { ...tests, told: [...lines, ...(tests.told ?? [])] };
}

/**
 * Runs the tests, and then takes a closer look at a change that passes them. Weaker signs are put to the agent once
 * in a turn, and each only once. The stop that only brings its answer runs no test again.
 */
export async function reviewChange(
  judging: Judging,
  stop: Stop,
  runTests: () => Promise<TestsAtStop>,
): Promise<TestsAtStop> {
  const { context, state } = judging;
  const stops = new Cache<AskedStop>(context.repo.stateDir, "asked-stops");
  const turn = [stop.turn.file, stop.turn.events[0]?.at];
  const trees = `${context.contract.tree} ${state.tree} ${context.localFiles.stamp}`;
  const asked = stops.get(turn);
  const tests = asked?.trees === trees ? asked.tests : await withSecondReader(judging, await runTests(), stop);
  if (!isSound(tests) || tests.weakSigns.length === 0) return tests;
  if (asked) return withAnswer(judging, tests, stop);

  const known = new Cache<true>(context.repo.stateDir, "asked-signs");
  const fresh = tests.weakSigns.filter(({ path, message }) => !known.get([path, message]));
  if (fresh.length === 0) return tests;
  for (const { path, message } of fresh) known.set([path, message], true);
  stops.set(turn, { trees, tests: { ...tests, judgements: [] } });
  return { ...tests, told: undefined, question: firstLookQuestion(fresh) };
}
