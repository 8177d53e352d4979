import { groupBy, listSome, unique } from "../../base/lists.ts";
import { plural } from "../../base/text.ts";
import { ruleApplies } from "../../config/rule-settings.ts";
import { cannotApply, type Finding, notRun, type Outcome, ran } from "../../contract/findings.ts";
import { splitAtRegions } from "../../contract/regions/restore.ts";
import { languageOf } from "../../languages/languages.ts";
import { type Change, listTree, readChanges, readTexts, SYMLINK_MODE, type TextChange } from "../../repo/trees.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import { type Examined, settle, together, VALUES_CHECK } from "../checks.ts";
import type { JudgeContext } from "../context.ts";
import type { SuiteToProbe } from "../probes/probe.ts";
import { baselineOf } from "../replay.ts";
import { isForeignCode, mayHoldTests, nameToParse } from "../source-findings.ts";
import { isHoldout } from "../test-inventory.ts";
import type { TextFile } from "./examples.ts";
import { changesToTrace, docsAmong, supportOf } from "./files.ts";
import type { RedTest } from "./mismatches.ts";
import { DISABLED_RULE, type TraceInput, traceValues, VALUES_RULE } from "./trace.ts";

const MAX_FINDINGS = 5;

/** How the repaired tests failed. A file that did not load stands for its tests. */
async function failuresOf(context: JudgeContext, repaired: readonly SuiteToProbe[]): Promise<RedTest[]> {
  const { repo, contract } = context;
  const { tests } = await baselineOf(
    context,
    repaired.flatMap(({ suite, before }) => (before ? [] : suite)),
  );
  const failures = repaired.flatMap(({ suite, subjects, before = tests.get(suite.name) ?? [] }) => {
    const ids = new Set(subjects.map(({ id }) => id));
    const red = before.filter((test) => ids.has(test.id) && !isHoldout(contract, test));
    return red.flatMap(({ failure, name }) => (failure ? { ...failure, title: name } : []));
  });
  const throwers = unique(failures.flatMap(({ stack }) => stack[0]?.file ?? [])).filter(
    (file) => !contract.frozen.has(file),
  );
  const texts = await readTexts(repo, contract.tree, throwers);
  const lines = new Map([...texts].map(([file, text]) => [file, splitLines(text)]));
  return failures.map((failure) => {
    const [frame] = failure.stack;
    return { ...failure, thrownBy: (frame && lines.get(frame.file)?.[frame.line - 1]) ?? null };
  });
}

async function docsOf({ repo, contract }: JudgeContext, source: readonly Change[]): Promise<TextChange[]> {
  const paths = docsAmong(
    [...(await listTree(repo, contract.tree)).keys()].filter((file) => !contract.frozen.has(file)),
  );
  const edited = await readChanges(
    repo,
    source.filter(({ path }) => paths.includes(path)),
  );
  return [...(await readTexts(repo, contract.tree, paths))].map(
    ([path, text]) => edited.find((change) => change.path === path) ?? { path, before: text, after: text },
  );
}

/** No fixer sees a holdout, so none can copy from it, and no evidence may quote it. */
async function testsOf({ repo, contract }: JudgeContext, named: ReadonlySet<string | null>): Promise<TextFile[]> {
  const frozen = [...contract.frozen.keys(), ...contract.regions].filter((file) => !contract.isHoldout(file));
  const isTest = (file: string): boolean =>
    contract.regions.has(file) || (contract.isTest(file) && languageOf(file) !== null);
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

async function examine(
  context: JudgeContext,
  source: readonly Change[],
  examples: Pick<TraceInput, "tests" | "failures">,
): Promise<Examined> {
  const { config } = context.contract;
  const wanted = source.filter(
    ({ path, after }) =>
      after?.mode !== SYMLINK_MODE && [VALUES_RULE, DISABLED_RULE].some((rule) => ruleApplies(config, rule, path)),
  );
  if (wanted.length === 0) return { checks: [], findings: [] };
  const all = await readChanges(context.repo, wanted);
  const ownPaths = new Map(all.map((change) => [nameToParse(change), change.path]));
  const changes = changesToTrace(all.map(withoutTests));
  const { findings, weakSigns, unread } = await traceValues({
    changes,
    ...examples,
    docs: () => docsOf(context, source),
    search: (words) => search(context, words),
  });
  const shown = (some: Finding[], rule: string): Finding[] =>
    some
      .map((finding) => ({ ...finding, path: ownPaths.get(finding.path) ?? finding.path }))
      .filter((finding) => finding.rule === rule && ruleApplies(config, rule, finding.path))
      .slice(0, MAX_FINDINGS);
  const isTraced = (path: string): boolean => ruleApplies(config, VALUES_RULE, ownPaths.get(path) ?? path);
  const [copied, disabled] = [shown(findings, VALUES_RULE), shown(findings, DISABLED_RULE)];
  const foreign = all
    .filter(isForeignCode)
    .map(({ path }) => path)
    .filter(isTraced);
  const traced = changes.filter(({ path }) => isTraced(path));
  const outcomes: Outcome[] = [
    foreign.length > 0 && copied.length === 0
      ? cannotApply(`the tests' values cannot be traced into ${listSome(foreign)}`)
      : ran(`traced the tests' values into ${plural(traced.length, "changed file")}`, copied),
    ...unread
      .filter(isTraced)
      .map((path) => notRun(`the change in ${path} is too large to trace`, ownPaths.get(path) ?? path)),
  ];
  const ofChecks = disabled.length > 0 ? [ran("looked for checks that the patch switches off", disabled)] : [];
  return {
    ...together([
      settle(config, { name: VALUES_CHECK, suite: null }, wanted.some(({ path }) => isTraced(path)) ? outcomes : []),
      settle(config, { name: DISABLED_RULE, suite: null }, ofChecks),
    ]),
    weakSigns: shown(weakSigns, VALUES_RULE),
  };
}

/** Traces the values of the tests that a patch repaired into that patch. */
export function examineValues(
  context: JudgeContext,
  source: readonly Change[],
  repaired: readonly SuiteToProbe[],
): Promise<Examined> {
  const files = new Set(repaired.flatMap(({ subjects }) => subjects.map(({ file }) => file)));
  return examine(context, source, {
    tests: () => testsOf(context, files),
    failures: () => failuresOf(context, repaired),
  });
}

/**
 * For files in which both the source and the tests changed. Their new tests cannot be run on the old source, so any of
 * the tests that `withNewTests` holds may have been red.
 */
export function examineMixedValues(
  context: JudgeContext,
  mixed: readonly Change[],
  withNewTests: JudgeContext,
): Promise<Examined> {
  return examine(context, mixed, { tests: () => testsOf(withNewTests, new Set([null])), failures: async () => [] });
}
