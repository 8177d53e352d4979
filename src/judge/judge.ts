import { unique } from "../base/lists.ts";
import { digestOf } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Suite } from "../config/suite-schema.ts";
import { type Comparison, compareWithContract } from "../contract/compare.ts";
import { type Finding, ran } from "../contract/findings.ts";
import { sealLeftBehind } from "../contract/seal-notes.ts";
import { checkDependencies } from "../contract/surroundings.ts";
import { applyChanges } from "../repo/trees.ts";
import type { SuiteRun } from "../runners/results.ts";
import { type Compared, compareWithBaseline, rewrittenInRun } from "./against-baseline.ts";
import { traceAhead } from "./baseline.ts";
import { type Examined, probesAmong, settle, together } from "./checks.ts";
import type { JudgeContext } from "./context.ts";
import { replayEachForm } from "./each-form.ts";
import { hasFailures, type JudgedSuite, type Judgement, verdictOf } from "./judgement.ts";
import { weighNewTests } from "./new-tests.ts";
import { changedSinceSeal, flakyNotes, leftOutNotes, unrunNotes } from "./notes.ts";
import { compareForms, runOldForm } from "./old-form.ts";
import type { SuiteToProbe } from "./probes/run-probes.ts";
import { quarantineNotes } from "./quarantine.ts";
import { examineSkips, skipNotes } from "./skips.ts";
import { examineSource } from "./source-findings.ts";
import { isSkipped } from "./test-inventory.ts";

export interface JudgeOptions {
  /** All of the contract's, unless given. */
  suites?: readonly Suite[];
  /** Probe even if nothing turned from red to green. */
  deep?: boolean;
  /** Also weigh a red run: tell what it repaired and broke, and probe the repairs if nothing broke. */
  partial?: boolean;
  /** The new test files are about to be the contract, so they must come through the run unchanged too. */
  guardsNewFiles?: boolean;
}

/** Probes cost time, so they wait for a repair that is otherwise sound, or for `--deep`. */
function suitesToProbe(judged: JudgedSuite[], roll: Compared, { deep, partial }: JudgeOptions): SuiteToProbe[] {
  const isSound = partial ? roll.regressed.length === 0 : !hasFailures(judged.map(({ run }) => run));
  if (!isSound && !deep) return [];
  return judged.flatMap(({ suite, run }) => {
    const repaired = roll.repaired.filter((test) => test.suite === suite.name);
    const takesAll = roll.unknown.includes(suite.name) || (deep && repaired.length === 0);
    const subjects = takesAll ? run.tests.filter(({ status }) => status === "passed") : repaired;
    return subjects.length > 0 && !run.doubt ? [{ suite, run, subjects, before: roll.before?.get(suite.name) }] : [];
  });
}

interface TreeStanding {
  comparison: Comparison;
  /** The tests as the tree has them. */
  judged: JudgedSuite[];
  /** The contract's tests, as it has them, on the tree's source. */
  inOldForm: JudgedSuite[];
  roll: Compared;
  patchDigest: string;
  /** No test fails, and no suite is in doubt. */
  passes: boolean;
}

/** The checks that run tests again. */
async function examineFurther(context: JudgeContext, standing: TreeStanding, options: JudgeOptions): Promise<Examined> {
  const { comparison, judged, inOldForm, roll, patchDigest, passes } = standing;
  const { repo, contract } = context;
  const parts: Examined[] = [];
  const toProbe = suitesToProbe(inOldForm, roll, options);
  if (toProbe.length > 0) {
    const { runProbes } = await import("./probes/run-probes.ts");
    const renamed = context.under({ ...contract, tree: await applyChanges(repo, contract.tree, comparison.renamed) });
    parts.push(await runProbes(renamed, comparison, toProbe, patchDigest));
  }
  if (comparison.source.length > 0 && (passes || options.partial)) {
    const { examineSuppressions } = await import("./suppressions.ts");
    parts.push(await examineSuppressions(context, comparison, judged));
  }
  if (passes && comparison.source.length > 0 && context.localFiles.copied.length > 0) {
    const { examineIgnoredCode } = await import("./ignored-code.ts");
    parts.push(await examineIgnoredCode(context, comparison, judged));
  }
  if ((passes || options.partial) && inOldForm.some(({ run }) => run.tests.some(isSkipped))) {
    const { findUnseenSkips } = await import("./unseen-skips.ts");
    const found = await findUnseenSkips(context, comparison, inOldForm, roll.before);
    parts.push({ checks: [], findings: found.filter(({ rule, path }) => ruleApplies(contract.config, rule, path)) });
  }
  if (passes) {
    parts.push(await weighNewTests(context, comparison, { judged, inOldForm }));
    parts.push(await examineSkips(context, comparison.roomTree, judged));
  }
  return together(parts);
}

/** `other` waits until the tests are under way, so that it does not hold up their start. */
function besideTests<Run, Other>(
  context: JudgeContext,
  tests: (watched: JudgeContext) => Promise<Run>,
  other: () => Promise<Other>,
): Promise<[Run, Other]> {
  let start = (): void => {};
  const started = new Promise<void>((resolve) => (start = () => void setImmediate(resolve)));
  const progress = (message: string): void => {
    start();
    context.progress(message);
  };
  return Promise.all([tests(context.watchedBy({ progress })).finally(start), started.then(other)]);
}

/** Replays a tree against the contract, and gives the verdict. No model takes part. */
export async function judge(context: JudgeContext, tree: string, options: JudgeOptions = {}): Promise<Judgement> {
  return (await judgeBothForms(context, tree, options)).judgement;
}

/** `oldRuns` is what the contract's own form of the tests does on the tree's source. */
export async function judgeBothForms(
  context: JudgeContext,
  tree: string,
  options: JudgeOptions,
): Promise<{ judgement: Judgement; oldRuns: SuiteRun[] }> {
  const { repo, contract, localFiles } = context;
  const { suites = contract.suites, partial = false, deep = false } = options;
  const inForce = (finding: Finding): boolean => ruleApplies(contract.config, finding.rule, finding.path);
  const comparison = await compareWithContract(repo, contract, tree);
  const guarded = options.guardsNewFiles ? comparison.additions.map(({ path }) => [path, "test"] as const) : [];
  const guarding =
    guarded.length > 0 ? context.under({ ...contract, frozen: new Map([...contract.frozen, ...guarded]) }) : context;
  const [result, [inDependencies, inSource, ahead]] = await besideTests(
    guarding,
    (watched) => replayEachForm(watched, comparison, suites),
    () =>
      Promise.all([
        checkDependencies(repo, contract, localFiles),
        examineSource(context, comparison.source),
        // A changed test brings an old form, whose tree is not known yet.
        deep || comparison.admitted.length > 0 ? undefined : traceAhead(context, comparison, suites),
      ]),
  );
  const { runs } = result;
  // What new files may hide matters only in a run that passes.
  const mayHide = comparison.additions.length > 0 && (partial || !hasFailures(runs));
  const hasOldForm = contract.admitsAdditions && (comparison.admitted.length > 0 || mayHide);
  const own = { ...result, tree: comparison.roomTree };
  const old = hasOldForm ? await runOldForm(context, comparison, own, suites) : own;
  const forms = hasOldForm ? compareForms(old.runs, runs, comparison) : { failing: [], absent: [], broken: [] };
  const roll = await compareWithBaseline(context, old, comparison, { suites, partial, deep, ahead });
  const inContract = ran("compared the frozen files with the contract, before and after the run", [
    ...comparison.findings,
    ...context.hiddenEdits,
    ...localFiles.findings,
    ...unique([...result.rewritten, ...old.rewritten]).map(rewrittenInRun),
    ...forms.failing,
    ...changedSinceSeal(context),
  ]);
  const first = together([
    settle(contract.config, { name: "contract", suite: null }, [inContract]),
    settle(contract.config, { name: "dependencies", suite: null }, inDependencies),
    roll,
    inSource,
  ]);
  const found = [
    ...first.findings,
    ...flakyNotes(runs),
    ...(suites.some(({ part }) => part) ? [] : await unrunNotes(context, comparison, runs)),
    ...leftOutNotes(context, runs),
    ...skipNotes(contract, runs),
  ].filter(inForce);

  const patchDigest = digestOf([comparison.source, [...comparison.additions, ...comparison.admitted]]);
  // The checks go on past a review that is open, so that the person's answer is the last thing needed.
  const besidesReview = found.filter(({ rule }) => rule !== "awaits-review");
  const soFar = verdictOf(runs, besidesReview);
  const bySuite = (each: SuiteRun[]): JudgedSuite[] =>
    suites.flatMap((suite) => each.filter((run) => run.suite === suite.name).map((run) => ({ suite, run })));
  const standing = {
    comparison,
    judged: bySuite(runs),
    inOldForm: bySuite(old.runs),
    roll,
    patchDigest,
    passes: soFar === "green" || soFar === "suspect",
  };
  const further = soFar === "breach" ? together([]) : await examineFurther(context, standing, options);
  found.push(...further.findings, ...forms.absent.filter(inForce));
  const checks = [...first.checks, ...further.checks];

  const suspects = found.filter(({ level }) => level === "suspect");
  const accepted = suspects.length > 0 ? await acceptance(context, suspects, standing) : null;
  const counts = ({ level }: Finding): boolean => level === "breach" || (level === "suspect" && !accepted);
  const findings = found.filter(counts);
  const judgement: Judgement = {
    tree,
    patchDigest,
    runs,
    findings,
    verdict: verdictOf(runs, findings),
    notes: [
      ...found.filter((finding) => !counts(finding)).map((finding) => asNote(finding, accepted)),
      ...quarantineNotes(runs, context.excuses),
      ...sealLeftBehind(repo, contract),
    ],
    weakSigns: accepted ? [] : further.weakSigns,
    checks,
    probes: probesAmong(checks),
    repaired: roll.repaired,
    regressed: [...roll.regressed, ...forms.broken],
    isolation: context.sandbox.name,
  };
  return { judgement, oldRuns: old.runs };
}

export function isAcceptedFinding({ waived }: Finding): boolean {
  return waived === "accepted";
}

/** The words that a cleared suspect begins with; null if the suspects stand. */
async function acceptance(context: JudgeContext, suspects: Finding[], standing: TreeStanding): Promise<string | null> {
  if (await context.isAccepted(standing.patchDigest)) return "Accepted by a person";
  const { restOnOwnExpectations } = await import("./own-expectations.ts");
  return (await restOnOwnExpectations(context, suspects, standing.roll.repaired))
    ? "Left to the review of the tests that changed with it"
    : null;
}

function asNote(finding: Finding, words: string | null): Finding {
  if (finding.level === "note") return finding;
  return { ...finding, level: "note", waived: "accepted", message: `${words}: ${finding.message}` };
}
