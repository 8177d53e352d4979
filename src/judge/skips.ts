import { groupBy, listSome, unique } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Contract } from "../contract/contract.ts";
import { type Finding, note, notRun, type Outcome, ran } from "../contract/findings.ts";
import { CODE, TOOLING_FOLDER } from "../contract/naming.ts";
import { diffTrees, grepTree } from "../repo/trees.ts";
import { WHOLE_FILE } from "../runners/plan.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { Cache } from "../store/cache.ts";
import { type Examined, settle, together } from "./checks.ts";
import { runAside } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { describeFailure } from "./describe-failure.ts";
import type { JudgedSuite } from "./judgement.ts";
import { hasRun, isHoldout, isSkipped } from "./test-inventory.ts";

const MAX_REASONS = 5;
const MAX_EVIDENCE_LENGTH = 300;

const nameOf = ({ name, file }: TestResult): string => (name === WHOLE_FILE && file ? file : `"${name}"`);

/** One note for each suite, with the commonest reasons first. A fixer reads notes, so no holdout is named. */
export function skipNotes(contract: Contract, runs: readonly SuiteRun[]): Finding[] {
  return runs.flatMap(({ suite, tests }) => {
    const skipped = tests.filter((test) => isSkipped(test) && ruleApplies(contract.config, "skipped", test.file));
    if (skipped.length === 0) return [];
    const named = skipped.filter((test) => !isHoldout(contract, test));
    const lines = [...groupBy(named, ({ skipReason }) => skipReason)]
      .sort(([, some], [, others]) => others.length - some.length)
      .map(([reason, group]) => `${listSome(unique(group.map(nameOf)))} (${reason ?? "no reason given"})`);
    const [head, rest] = [`${suite} skipped ${plural(skipped.length, "test")}`, lines.length - MAX_REASONS];
    if (lines.length <= 1) return [note("skipped", null, `${[head, ...lines].join(": ")}.`)];
    const evidence = [...lines.slice(0, MAX_REASONS), ...(rest > 0 ? [`... and ${plural(rest, "more reason")}`] : [])];
    return [{ ...note("skipped", null, `${head}.`), evidence }];
  });
}

const READS_CI = ["([Ee]nv|ENV).*[^A-Za-z_]CI([^A-Za-z_]|$)", "[{,] *CI *[,}].*env", "is-?C[Ii][^a-z]|is-ci|ci-info"];

/** Past this many changed files, their names may not fit on a command line. */
const MAX_NAMED_CHANGES = 500;

/** A search of a large tree takes longer than its tests, so the contract's is kept and only the changes are read. */
async function filesReadingCi({ repo, contract }: JudgeContext, tree: string): Promise<string[]> {
  const search = (where: string, among?: string[]): Promise<string[]> => grepTree(repo, where, "-E", READS_CI, among);
  const changed = (await diffTrees(repo, contract.tree, tree)).map(({ path }) => path);
  if (changed.length > MAX_NAMED_CHANGES) return search(tree);
  const known = await new Cache<string[]>(repo.stateDir, "ci-readers").remember(contract.tree, () =>
    search(contract.tree),
  );
  return [...known.filter((file) => !changed.includes(file)), ...(await search(tree, changed))];
}

/** The files to run again; none for the whole suite; null if nothing suggests that CI kept a test from running. */
function filesToTry({ frozen }: Contract, { tests }: SuiteRun, readers: string[]): string[] | null {
  const isTest = (file: string): boolean => frozen.get(file) === "test";
  // Nearly every runner's config reads it, for retries and workers.
  const isShared = (file: string): boolean => frozen.get(file) !== "runner" || file.endsWith("conftest.py");
  const own = new Set(tests.map(({ file }) => file));
  const skipped = readers.some((file) => !own.has(file) && isShared(file)) ? tests.filter(isSkipped) : [];
  if (own.has(null)) return skipped.length > 0 || (tests.length > 1 && readers.some(isTest)) ? [] : null;
  const files = unique([...readers.filter((file) => own.has(file)), ...skipped.flatMap(({ file }) => file ?? [])]);
  return files.length > 0 ? files : null;
}

async function checkSuite(context: JudgeContext, tree: string, judged: JudgedSuite, files: string[]): Promise<Outcome> {
  const { suite, run } = judged;
  context.progress(`running ${suite.name} without CI`);
  const known = new Set(run.tests.filter(hasRun).map(({ id }) => id));
  const failuresIn = ({ tests }: SuiteRun): TestResult[] =>
    tests.filter(({ id, status, quarantinedUntil }) => status === "failed" && !quarantinedUntil && !known.has(id));
  const withoutCi = { files, env: { CI: undefined } };
  const byHand = await runAside(context, tree, suite, withoutCi);
  const failures = failuresIn(byHand);
  if (failures.length === 0 && byHand.doubt && byHand.doubt.cause !== "disagreement") {
    return notRun(
      `the suite was inconclusive without CI (${byHand.doubt.cause}). Set CI in its \`env\` to skip this run`,
    );
  }
  const isChanged = failures.length > 0 && tree !== context.contract.tree;
  const before = isChanged ? await runAside(context, context.contract.tree, suite, withoutCi) : byHand;
  const failedBefore = new Set(failuresIn(before).map(({ id }) => id));
  const findings = failures.map((test): Finding => {
    const isOld = failedBefore.has(test.id);
    const since = isOld ? "as it did before this change" : "since this change";
    return {
      rule: "skipped-in-ci",
      level: isOld ? "note" : "suspect",
      path: test.file,
      message: `${nameOf(test)} does not run under CI=true, which Fairgreen sets. Without it, it fails, ${since}. To have it judged, give the suite \`env: { CI: "" }\`.`,
      evidence: describeFailure(test, MAX_EVIDENCE_LENGTH),
      testFile: test.failure?.file ?? undefined,
    };
  });
  return ran("ran the tests that may depend on CI without it", findings);
}

/** Fairgreen sets CI, and a person at their desk does not. A test that only they would see failing must be told of. */
export async function examineSkips(context: JudgeContext, tree: string, judged: JudgedSuite[]): Promise<Examined> {
  const { contract } = context;
  const ours = judged.filter(({ suite }) => !("CI" in suite.env));
  if (process.env.CI || ours.length === 0 || !ruleApplies(contract.config, "skipped-in-ci")) return together([]);
  const found = await filesReadingCi(context, tree);
  const readers = found.filter((file) => CODE.test(file) && (contract.frozen.has(file) || !TOOLING_FOLDER.test(file)));
  const parts: Examined[] = [];
  for (const each of ours) {
    const files = filesToTry(contract, each.run, readers);
    const outcomes = files ? [await checkSuite(context, tree, each, files)] : [];
    parts.push(settle(contract.config, { name: "skipped-in-ci", suite: each.suite.name }, outcomes));
  }
  return together(parts);
}
