import { listSome, unique } from "../base/lists.ts";
import { digestOf } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Comparison } from "../contract/compare.ts";
import { type Finding, note } from "../contract/findings.ts";
import { applyChanges } from "../repo/trees.ts";
import type { TestResult } from "../runners/results.ts";
import type { Examined } from "./checks.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import type { JudgedSuite } from "./judgement.ts";
import type { SuiteToProbe } from "./probes/run-probes.ts";
import { during } from "./replay.ts";

function provesNothing(file: string, passed: TestResult[]): Finding[] {
  const names = passed.filter((test) => test.file === file).map(({ name }) => `"${name}"`);
  const message = `${listSome(names)} in ${file} passed before this change too, and so proves nothing about it.`;
  return names.length > 0 ? [note("proves-nothing", file, message)] : [];
}

/**
 * Runs the new tests on the contract's source. Those that pass there say nothing about this change. Those that fail
 * there are what the change was written for, so it must not be a special case for them.
 */
export async function weighNewTests(
  context: JudgeContext,
  comparison: Comparison,
  { judged, inOldForm }: Record<"judged" | "inOldForm", readonly JudgedSuite[]>,
): Promise<Examined> {
  const { repo, contract } = context;
  const { additions, admitted, moves, source } = comparison;
  // A file that holds source too cannot be put on the old source.
  const testSide = [...additions, ...admitted.filter(({ isPartial }) => !isPartial)];
  const added = new Set(testSide.map(({ path }) => path));
  const oldNames = new Set(
    (contract.admitsAdditions ? inOldForm : []).flatMap(({ run }) =>
      run.tests.flatMap(({ file, name }) =>
        [file, ...moves.filter(({ from }) => from === file).map(({ to }) => to)].map((place) => `${place}\0${name}`),
      ),
    ),
  );
  const isNew = ({ file, name, status }: TestResult): boolean =>
    file !== null && added.has(file) && status === "passed" && !oldNames.has(`${file}\0${name}`);
  const suites = judged.filter(({ run }) => run.tests.some(isNew));
  if (source.length === 0 || suites.length === 0) return { checks: [], findings: [] };

  context.progress("running the new tests on the old source");
  const tree = await applyChanges(repo, contract.tree, testSide);
  const notes: Finding[] = [];
  const toProbe: SuiteToProbe[] = [];
  await inCleanRoom(during("new tests on the old source", context), tree, async (room) => {
    for (const { suite, run } of suites) {
      const only = run.tests.filter(isNew);
      const files = unique(only.flatMap(({ file }) => file ?? []));
      const isAllNew = files.every((file) => !contract.frozen.has(file));
      const { tests: before } = await room.run(suite, isAllNew ? { files } : { only });
      const passed = before.filter(isNew);
      const passedIds = new Set(passed.map(({ id }) => id));
      const subjects = only.filter(({ id }) => !passedIds.has(id));
      notes.push(...files.flatMap((file) => provesNothing(file, passed)));
      if (subjects.length > 0) toProbe.push({ suite, run, subjects, before });
    }
  });

  const { runProbes } = await import("./probes/run-probes.ts");
  const testFirst = context.under({ ...contract, tree });
  const probed = await runProbes(testFirst, { ...comparison, additions: [] }, toProbe, digestOf(source), [
    "narrowness",
  ]);
  const inForce = notes.filter(({ rule, path }) => ruleApplies(contract.config, rule, path));
  // A test that was written with the source may have its values from there, so these only prompt a question.
  const { examineValues } = await import("./values/examine.ts");
  const withTests = testFirst.under({
    ...contract,
    tree,
    frozen: new Map([...contract.frozen, ...[...added].map((path) => [path, "test"] as const)]),
  });
  const traced = toProbe.length > 0 ? (await examineValues(withTests, source, toProbe)).findings : [];
  const weakSigns = traced
    .filter(({ rule }) => rule !== "not-checked")
    .map((finding): Finding => ({ ...finding, level: "note" }));
  return { checks: probed.checks, findings: [...probed.findings, ...inForce], weakSigns };
}
