import path from "node:path";
import { lstat } from "../base/files.ts";
import { groupBy, listSome } from "../base/lists.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Comparison } from "../contract/compare.ts";
import type { Contract } from "../contract/contract.ts";
import { type Finding, note } from "../contract/findings.ts";
import { ALWAYS_TEST_SIDE, BUILD_OUTPUT, SUPPORT_FOLDER } from "../contract/naming.ts";
import { unrunSteps } from "../contract/script-steps.ts";
import { surveyOf } from "../contract/suites.ts";
import { unrunFiles } from "../contract/unrun-files.ts";
import type { Repo } from "../repo/repo.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { JudgeContext } from "./context.ts";
import { testsOf } from "./test-inventory.ts";

export function flakyNotes(runs: readonly SuiteRun[]): Finding[] {
  return testsOf(runs)
    .filter(({ flaky }) => flaky)
    .map(({ file, name }) =>
      note("flaky", file, `"${name}" passed only on the runner's retry. \`fairgreen clusters\` shows why.`),
    );
}

/** A failure may come from a file that the clean room went without. */
export function leftOutNotes({ localFiles }: JudgeContext, runs: readonly SuiteRun[]): Finding[] {
  const said = runs.flatMap(({ tests, doubt }) => [doubt?.message, ...tests.map(({ failure }) => failure?.message)]);
  const text = said.join("\n");
  const named = localFiles.leftOut.filter(({ path }) => text.includes(path.replace(/\.[cm]?js$/, "")));
  return named.slice(0, 3).map(({ path, why }) => {
    const message = `${path} is ignored by git and was left out, since ${why}. If the tests need it, name it in the suite's \`carry\`.`;
    return note("not-carried", path, message);
  });
}

/** An ignored file comes along as it is now. One that holds what tests expect has then changed the question. */
export function changedSinceSeal({ repo, contract, localFiles }: JudgeContext): Finding[] {
  const sealed = new Set(contract.seal?.ignored);
  const isNewer = (file: string): boolean =>
    (lstat(path.join(repo.root, file))?.mtimeMs ?? 0) > (contract.seal?.sealedAt ?? 0) + 1;
  const changed = localFiles.copied.filter((file) => sealed.has(file) && !BUILD_OUTPUT.test(file) && isNewer(file));
  const isExpected = (file: string): boolean =>
    contract.isTest(file) || ALWAYS_TEST_SIDE.test(file) || file.split("/").some((name) => SUPPORT_FOLDER.test(name));
  return [...groupBy(changed, isExpected)].map(([expected, files]) => ({
    ...note(
      "changed-ignored",
      files[0] ?? null,
      `${listSome(files)} is ignored by git, has changed since the seal, and was used as it is now.`,
    ),
    level: expected ? "suspect" : "note",
  }));
}

const MAX_NAMED_FILES = 8;
const MAX_NAMED_STEPS = 10;

/**
 * Names the steps of the test scripts, and the files that look like tests, which nothing runs. A suite that is not
 * among `runs` is taken to run what it looks for.
 */
export async function unrunNotes(
  { repo, contract }: { repo: Repo; contract: Contract },
  { roomTree, additions, source }: Pick<Comparison, "roomTree" | "additions" | "source">,
  runs: readonly SuiteRun[] = [],
): Promise<Finding[]> {
  const { config, suites } = contract;
  const survey = await surveyOf(repo, contract.tree);
  const steps = unrunSteps(survey.steps, suites).filter(({ manifest }) => ruleApplies(config, "unrun-step", manifest));
  const added = [...additions, ...source].filter(({ before }) => !before).map(({ path }) => path);
  const paths = [...survey.testLike, ...added].filter(
    (file) => ruleApplies(config, "unrun-test", file) && !contract.isHoldout(file),
  );
  const files = await unrunFiles({ repo, tree: roomTree, paths }, suites, runs);

  const notes = steps
    .slice(0, MAX_NAMED_STEPS)
    .map(({ manifest, script, text, remedy }) =>
      note("unrun-step", manifest, `No suite runs \`${text}\`, of the script "${script}" in ${manifest}. ${remedy}`),
    );
  const more = steps.slice(MAX_NAMED_STEPS).map(({ text, manifest }) => `\`${text}\` (${manifest})`);
  if (more.length > 0)
    notes.push({ ...note("unrun-step", null, `No suite runs ${listSome(more)} either.`), evidence: more });
  if (files.length > 0) {
    const looks =
      files.length === 1 ? "looks like a test, and no suite runs it" : "look like tests, and no suite runs them";
    const message = `${listSome(files, MAX_NAMED_FILES)} ${looks}. Add a suite, or exempt the path from this rule.`;
    notes.push(note("unrun-test", files[0] ?? null, message));
  }
  return notes;
}
