import { escapeRegExp } from "../base/text.ts";
import { brokenPartOf, brokenTextSign, newErrorSign, notesOfTest } from "../triage/breakage.ts";
import type { FileChange, HealTask, TrialRun } from "./proposer.ts";
import { linesChanged } from "./renames/evidence.ts";
import { rewordingsIn } from "./renames/pieces.ts";

/** Why these runs look like a broken product, and not like a stale test. */
export async function suspicionIn(
  task: HealTask,
  { runs, tests }: TrialRun,
): Promise<{ reason: string; isText: boolean } | null> {
  for (const test of tests) {
    const notes = notesOfTest(runs.find(({ suite }) => suite === test.suite)?.locatorNotes, test);
    const asks = notes && (notes.misses.length > 0 || Boolean(notes.pageErrors?.length));
    const pass = asks ? await task.lastPass(test.suite, notes.test) : { sightings: [] };
    const text = brokenTextSign(test, { notes }, pass);
    const reason = text ?? newErrorSign(notes, pass);
    if (reason) return { reason, isText: text !== null };
  }
  return null;
}

/** Whether a change teaches a test to expect what reads as broken. Code is no text, nor is a selector. */
export async function suspicionOfChange(task: HealTask, changes: readonly FileChange[]): Promise<string | null> {
  const { removed, added } = await linesChanged(task, changes);
  const isText = (piece: string): boolean =>
    new RegExp(`(?<!(TestId|locator)\\()["'\`]${escapeRegExp(piece)}`).test(added);
  const part = rewordingsIn(removed, added)
    .map(({ from, to }) => (isText(to) ? brokenPartOf(to, from) : null))
    .find(Boolean);
  return part ? `The test would now expect ${JSON.stringify(part)}, which reads like a value that is missing.` : null;
}
