import { listSome } from "../base/lists.ts";
import type { Comparison } from "../contract/compare.ts";
import { type Finding, note } from "../contract/findings.ts";
import { applyChanges } from "../repo/trees.ts";
import type { SuiteRun } from "../suites/results.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import type { JudgedSuite } from "./judgement.ts";
import { testsOf } from "./roll-call.ts";

export function flakyNotes(runs: readonly SuiteRun[]): Finding[] {
  return testsOf(runs)
    .filter(({ flaky }) => flaky)
    .map(({ file, name }) => note("flaky", file, `"${name}" passed only on the runner's retry.`));
}

/** A failure may come from a file that the clean room went without. */
export function leftOutNotes({ supplies }: JudgeContext, runs: readonly SuiteRun[]): Finding[] {
  const said = runs.flatMap(({ tests, doubt }) => [doubt?.message, ...tests.map(({ failure }) => failure?.message)]);
  const text = said.join("\n");
  const named = supplies.leftOut.filter(({ path }) => text.includes(path.replace(/\.[cm]?js$/, "")));
  return named.slice(0, 3).map(({ path, why }) => {
    const message = `${path} is ignored by git and was left out, since ${why}. If the tests need it, name it in the suite's \`carry\`.`;
    return note("not-carried", path, message);
  });
}

/** New tests that pass on the contract's source say nothing about this change. */
export async function provesNothingNotes(
  context: JudgeContext,
  { additions, source }: Comparison,
  judged: readonly JudgedSuite[],
): Promise<Finding[]> {
  const added = new Set(additions.map(({ path }) => path));
  const selections = judged
    .map(({ suite, run }) => ({
      suite,
      files: [...added].filter((file) => run.tests.some((test) => test.file === file)),
    }))
    .filter(({ files }) => files.length > 0);
  if (source.length === 0 || selections.length === 0) return [];

  context.progress("running the new tests on the old source");
  const tree = await applyChanges(context.repo, context.contract.tree, additions);
  return inCleanRoom(context, tree, async (room) => {
    const notes: Finding[] = [];
    for (const { suite, files } of selections) {
      const { tests } = await room.run(suite, { files });
      for (const file of files) {
        const names = tests
          .filter((test) => test.file === file && test.status === "passed")
          .map(({ name }) => `"${name}"`);
        const message = `${listSome(names)} in ${file} passed before this change too, and so proves nothing about it.`;
        if (names.length > 0) notes.push(note("proves-nothing", file, message));
      }
    }
    return notes;
  });
}
