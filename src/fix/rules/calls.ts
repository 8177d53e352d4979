import { digestOf } from "../../base/text.ts";
import type { CleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { CallRecorder } from "../../judge/probes/narrowness/call-recorder.ts";
import { instrument } from "../../judge/probes/narrowness/instrument.ts";
import type { RecordedCall } from "../../judge/probes/narrowness/protocol.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { diffTrees, readChanges } from "../../repo/trees.ts";
import { functionsIn } from "../../syntax/functions.ts";
import type { Survivor } from "./search.ts";

/** The outermost function around a correction: one inside it cannot be called on its own. */
export function functionOf({ correction: { at, start } }: Survivor): string | undefined {
  return functionsIn(at.file, at.statement.file.text).find((one) => one.start <= start && start < one.end)
    ?.qualifiedName;
}

/** Watches the calls that `tests` make of a survivor's file. `from` is the tree without it. Only one suite is run. */
export async function recorderFor(
  context: JudgeContext,
  room: CleanRoom,
  { tree, runs }: Survivor,
  { from, tests }: { from: string; tests: SuiteTest[] },
): Promise<CallRecorder | null> {
  const suite = context.contract.suites.find(({ name }) => name === tests[0]?.suite);
  const run = runs.find((candidate) => candidate.suite === suite?.name);
  if (!suite || !run) return null;
  const source = await diffTrees(context.repo, from, tree);
  // Changed conditions would be watched too. That takes steps, and one version would run out of them before another.
  const unchanged = (await readChanges(context.repo, source)).map((change) => ({ ...change, before: change.after }));
  const { files } = await instrument(context, unchanged, room.workspace.scratch);
  const subjects = tests.filter((test) => test.suite === suite.name);
  const request = { context, suite, run, tree, source, subjects, room, seed: digestOf(from), hasNewTests: false };
  return new CallRecorder(request, files);
}

/** The distinct calls of the corrected function. */
export async function callsOf(recorder: CallRecorder, survivor: Survivor): Promise<RecordedCall[]> {
  const name = functionOf(survivor);
  return [...(await recorder.survey("after")).values()].filter(({ site }) => site === name);
}

/** An error's words quote the code that raised it, so only its kind is compared. */
export function gistOf(answer: string | null | undefined): string | null {
  return answer?.replace(/^(throws \w+).*/s, "$1") ?? null;
}
