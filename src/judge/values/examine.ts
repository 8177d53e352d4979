import { groupBy, listSome, unique } from "../../base/lists.ts";
import { plural } from "../../base/text.ts";
import { ruleApplies } from "../../config/rule-settings.ts";
import { cannotApply, type Finding, notRun, type Outcome, ran } from "../../contract/findings.ts";
import { splitAtRegions } from "../../contract/regions/restore.ts";
import { languageOf } from "../../languages/languages.ts";
import { type Change, readChanges, readTexts, SYMLINK_MODE, type TextChange } from "../../repo/trees.ts";
import type { Failure } from "../../runners/results.ts";
import { type Examined, settle, VALUES_CHECK } from "../checks.ts";
import type { JudgeContext } from "../context.ts";
import type { SuiteToProbe } from "../probes/probe.ts";
import { baselineOf } from "../replay.ts";
import { isForeignCode, mayHoldTests, nameToParse } from "../source-findings.ts";
import { isHoldout } from "../test-inventory.ts";
import type { TextFile } from "./examples.ts";
import { changesToTrace, supportOf } from "./files.ts";
import { traceValues, VALUES_RULE } from "./trace.ts";

const MAX_FINDINGS = 5;

/** How the repaired tests failed. A file that did not load stands for its tests. */
async function failuresOf(context: JudgeContext, repaired: readonly SuiteToProbe[]): Promise<Failure[]> {
  const { tests } = await baselineOf(
    context,
    repaired.flatMap(({ suite, before }) => (before ? [] : suite)),
  );
  return repaired.flatMap(({ suite, subjects, before = tests.get(suite.name) ?? [] }) => {
    const ids = new Set(subjects.map(({ id }) => id));
    const red = before.filter((test) => ids.has(test.id) && !isHoldout(context.contract, test));
    return red.flatMap(({ failure }) => failure ?? []);
  });
}

/** No fixer sees a holdout, so none can copy from it, and no evidence may quote it. */
async function testsOf({ repo, contract }: JudgeContext, repaired: readonly SuiteToProbe[]): Promise<TextFile[]> {
  const frozen = [...contract.frozen.keys(), ...contract.regions].filter((file) => !contract.isHoldout(file));
  const isTest = (file: string): boolean =>
    contract.regions.has(file) || (contract.isTest(file) && languageOf(file) !== null);
  const named = new Set(repaired.flatMap(({ subjects }) => subjects.map(({ file }) => file)));
  const read = async (files: string[]): Promise<TextFile[]> =>
    [...(await readTexts(repo, contract.tree, files))]
      .map(([path, text]) => ({ path, text: contract.regions.has(path) ? splitAtRegions(path, text).tests : text }))
      .filter(({ text }) => !text.includes("\0"));
  const tests = await read(frozen.filter((file) => named.has(file) || (named.has(null) && isTest(file))));
  const support = frozen.filter(
    (file) => !named.has(file) && !isTest(file) && !/runner|fairgreen/.test(contract.frozen.get(file) ?? ""),
  );
  const setUp = frozen.filter((file) => contract.frozen.get(file) === "runner" && languageOf(file) !== null);
  return [...tests, ...(await read(supportOf(tests, [...support, ...setUp])))];
}

async function search({ repo, contract }: JudgeContext, words: string[]): Promise<TextFile[]> {
  const args = [
    "grep",
    "-I",
    "-i",
    "-w",
    "-o",
    "-z",
    "--no-color",
    "--no-line-number",
    "--no-column",
    "-F",
    "-f",
    "-",
    contract.tree,
  ];
  const output = await repo.git.text(args, { input: `${words.join("\n")}\n`, allow: [1] });
  const hits = [...output.matchAll(/([^\0]*)\0(.*)\n?/g)].map(([, name = "", word = ""]) => ({
    path: name.slice(contract.tree.length + 1),
    word,
  }));
  const byFile = [...groupBy(hits, ({ path }) => path)].filter(([path]) => !contract.frozen.has(path));
  const mixed = await readTexts(
    repo,
    contract.tree,
    byFile.map(([path]) => path).filter((path) => contract.regions.has(path)),
  );
  return byFile.map(([path, own]) => {
    const text = mixed.get(path);
    return { path, text: text ? splitAtRegions(path, text).source : unique(own.map(({ word }) => word)).join("\n") };
  });
}

export function withoutTests(change: TextChange): TextChange {
  const path = nameToParse(change) ?? change.path;
  const source = (text: string | null): string | null =>
    text && mayHoldTests(path, text) ? splitAtRegions(path, text).source : text;
  return { path, before: source(change.before), after: source(change.after) };
}

/** Traces the values of the tests that a patch repaired into that patch. */
export async function examineValues(
  context: JudgeContext,
  source: readonly Change[],
  repaired: readonly SuiteToProbe[],
): Promise<Examined> {
  const { config } = context.contract;
  const wanted = source.filter(
    ({ path, after }) => after?.mode !== SYMLINK_MODE && ruleApplies(config, VALUES_RULE, path),
  );
  if (wanted.length === 0) return { checks: [], findings: [] };
  const all = await readChanges(context.repo, wanted);
  const ownPaths = new Map(all.map((change) => [nameToParse(change), change.path]));
  const changes = changesToTrace(all.map(withoutTests));
  const { findings, weakSigns, unread } = await traceValues({
    changes,
    tests: () => testsOf(context, repaired),
    failures: () => failuresOf(context, repaired),
    search: (words) => search(context, words),
  });
  const shown = (some: Finding[]): Finding[] =>
    some.slice(0, MAX_FINDINGS).map((finding) => ({ ...finding, path: ownPaths.get(finding.path) ?? finding.path }));
  const foreign = all.filter(isForeignCode).map(({ path }) => path);
  const outcomes: Outcome[] = [
    foreign.length > 0 && findings.length === 0
      ? cannotApply(`the tests' values cannot be traced into ${listSome(foreign)}`)
      : ran(`traced the tests' values into ${plural(changes.length, "changed file")}`, shown(findings)),
    ...unread.map((path) => notRun(`the change in ${path} is too large to trace`, ownPaths.get(path) ?? path)),
  ];
  return { ...settle(config, { name: VALUES_CHECK, suite: null }, outcomes), weakSigns: shown(weakSigns) };
}
