import type { Judgement } from "../../judge/judgement.ts";
import { withoutReading, withReading } from "../../judge/reading.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { issuesTurnedAway } from "../../store/spending/calls.ts";
import { extendStreak } from "../../store/streaks.ts";
import type { Issue } from "../issues.ts";
import type { FixReview } from "../review/words.ts";
import type { SessionRecord } from "../session-record.ts";
import type { FixJudging } from "./plan.ts";

/** Counts only the issues that the last fixer saw through, not those that a stop, the budget or a provider cut off. */
export async function noteUnfixed(
  { store, fixers }: Pick<FixJudging, "store" | "fixers">,
  issues: Issue[],
  runId: string,
): Promise<void> {
  const turnedAway = await issuesTurnedAway(store, runId);
  const unfixed = issues.filter(
    ({ record: { id, outcome } }) => outcome === "gave-up" || (outcome === "unfixed" && !turnedAway.has(id)),
  );
  for (const test of unfixed.flatMap(({ targets }) => targets)) await extendStreak(store, test, fixers, runId);
}

/** The judgement of a session's patches together. It counts as read only if each of them was. */
export function withReviews(
  judgement: Judgement,
  issues: readonly { patch: string | null; review?: FixReview }[],
): Judgement {
  const applied = issues.filter(({ patch }) => patch !== null);
  const readings = applied.flatMap(({ review }) => review?.reading ?? []);
  const read = readings.reduce(withReading, judgement);
  if (readings.length === 0 || readings.length === applied.length) return read;
  return withoutReading(read, "only the patches that a model wrote in this session are read");
}

interface Closing<Left> {
  isInterrupted: boolean;
  /** For a session that writes its record as it goes. */
  save?(): Promise<void>;
  /** Gives the run of the tree that it leaves, or null if it leaves nothing. */
  leave(): Promise<Left>;
}

/** The one close of a session, direct or queued. Its state is settled first, since the last run may be cut off. */
export async function closeSession<Left extends { run: RunRecord } | null>(
  record: SessionRecord,
  { isInterrupted, save, leave }: Closing<Left>,
): Promise<Left> {
  record.state = isInterrupted ? "interrupted" : "ended";
  await save?.();
  const left = await leave();
  if (left) Object.assign(record, { finalRun: left.run.id, verdict: left.run.verdict });
  await save?.();
  return left;
}
