import { listSome } from "../base/lists.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Suite } from "../config/suite-schema.ts";
import { type Contract, describeContract } from "../contract/contract.ts";
import { breach, type Finding } from "../contract/findings.ts";
import { rewrittenInRun } from "../judge/against-baseline.ts";
import { probesAmong } from "../judge/checks.ts";
import type { JudgeContext } from "../judge/context.ts";
import { judge } from "../judge/judge.ts";
import { hasFailures, type Judgement, verdictOf } from "../judge/judgement.ts";
import { weighNewTests } from "../judge/new-tests.ts";
import { flakyNotes } from "../judge/notes.ts";
import { countsAsFailure } from "../judge/quarantine.ts";
import { baselineOf, replay } from "../judge/replay.ts";
import { skipNotes } from "../judge/skips.ts";
import { examineSource } from "../judge/source-findings.ts";
import { testKey, testsOf } from "../judge/test-inventory.ts";
import { checksTypes } from "../runners/command/checkers.ts";
import { checkersOf, isStaticCheck } from "../runners/command/programs.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { BranchRecord } from "../runs/branch-record.ts";
import { approvalOf, digestOfBranch, digestStart, findingOfEdit, isApprovable, shortened } from "./approval.ts";
import { type BranchChanges, readComparable, sortBranch } from "./changes.ts";
import { callOwnRoll } from "./test-inventory.ts";

interface BranchOptions {
  /** The commit of the merge base. */
  base: string;
  /** The digests that a person has allowed. */
  allowed: readonly string[];
  suites: readonly Suite[];
  deep?: boolean;
}

interface OpenedBranch extends BranchOptions {
  context: JudgeContext;
  tree: string;
  changes: BranchChanges;
}

/** The branch's own tests with all that was found, and what the old tests did on the same source. */
interface BothForms {
  own: Judgement;
  oldRuns: SuiteRun[];
}

/** A base without tests has nothing to break. */
function isBroken(runs: readonly SuiteRun[]): boolean {
  return hasFailures(runs) || runs.some(({ doubt }) => doubt && doubt.cause !== "no-tests");
}

/** The rules stay the base's. The branch's own suites are run only once a person has seen them. */
export function ownContractOf(
  { repo, contract: base }: Pick<JudgeContext, "repo" | "contract">,
  changes: BranchChanges,
  allowed: readonly string[],
): Promise<Contract> {
  const ownConfig = changes.testSide.find(({ path }) => path === CONFIG_FILE);
  const isSeen = allowed.some((digest) => digest.startsWith(digestStart(changes)));
  const config =
    ownConfig && isSeen ? { ...base.config, suites: parseConfig(ownConfig.after ?? "").suites } : base.config;
  return describeContract(repo, { origin: "base", tree: changes.ownContract, seal: null, config });
}

async function judgeByOwnTests({ context, tree, changes, allowed, suites, deep }: OpenedBranch): Promise<Judgement> {
  const base = context.contract;
  const contract = await ownContractOf(context, changes, allowed);
  const isAsked = ({ name }: Suite): boolean =>
    suites.length === base.suites.length || suites.some((suite) => suite.name === name);
  const own = await judge(context.under(contract), tree, { suites: contract.suites.filter(isAsked), deep });
  // A file that holds both tests and source went into that contract whole.
  const inContract = new Set(changes.testSide.map(({ path }) => path));
  const mixed = changes.comparison.source.filter(({ path }) => inContract.has(path));
  const inMixed = await examineSource(context, mixed);
  return { ...own, checks: [...own.checks, ...inMixed.checks], findings: [...own.findings, ...inMixed.findings] };
}

/** The old form has been judged and holds, so the branch's form only has to pass. */
async function addOwnForm({ context, tree, changes, suites }: OpenedBranch, old: Judgement): Promise<Judgement> {
  // The new files will be the contract, so they must come through the run unchanged too.
  const added = changes.comparison.additions.map(({ path }) => [path, "test"] as const);
  const contract = { ...context.contract, frozen: new Map([...context.contract.frozen, ...added]) };
  const { runs, rewritten } = await replay(context.under(contract), tree, suites);
  const judged = suites.flatMap((suite, at) => (runs[at] ? [{ suite, run: runs[at] }] : []));
  const { checks, findings } = await weighNewTests(context, changes.comparison, isBroken(runs) ? [] : judged);
  const isNote = ({ level }: Finding): boolean => level === "note";
  return {
    ...old,
    runs,
    findings: [...old.findings, ...rewritten.map(rewrittenInRun), ...findings.filter((finding) => !isNote(finding))],
    notes: [
      ...old.notes.filter(({ rule }) => rule !== "skipped"),
      ...skipNotes(contract, runs),
      ...flakyNotes(runs),
      ...findings.filter(isNote),
    ],
    checks: [...old.checks, ...checks],
    probes: probesAmong([...old.checks, ...checks]),
  };
}

function oldFormFails(runs: readonly SuiteRun[]): Finding {
  const failed = testsOf(runs).filter(countsAsFailure);
  const names = listSome(failed.map(({ name }) => `"${name}"`)) || "The suite";
  const message = `${names} fails as the base wrote it, and passes only with what this branch adds to the tests.`;
  return breach("old-form-fails", failed[0]?.file ?? null, message);
}

/** A new source file may give an old test one more case, which needs new data. A test that passed before needs none. */
async function judgeOldForm({ context, changes, suites, deep }: OpenedBranch): Promise<Judgement> {
  const old = await judge(context, changes.oldForm, { suites, deep });
  if (!isBroken(old.runs) || changes.withNewData === changes.oldForm) return old;
  const { tests } = await baselineOf(context, suites);
  const passed = new Set(
    [...tests].flatMap(([suite, list]) =>
      list.filter(({ status }) => status === "passed").map((test) => testKey({ ...test, suite })),
    ),
  );
  const regresses = testsOf(old.runs).some(
    (test) => countsAsFailure(test) && (test.standIn || passed.has(testKey(test))),
  );
  return regresses ? old : judge(context, changes.withNewData, { suites, deep });
}

/** A linter or formatter has no say on text that the branch replaces. A type checker has: old tests may assert types. */
const judgesStyle = (suite: Suite): boolean => isStaticCheck(suite) && !checkersOf(suite).some(checksTypes);

async function runBothForms(branch: OpenedBranch): Promise<BothForms> {
  const { context, tree, changes, suites } = branch;
  const onOldForm = suites.filter((suite) => !judgesStyle(suite));
  if (changes.weakenings.length > 0) {
    const { runs } = await replay(context, changes.oldForm, onOldForm);
    return { oldRuns: runs, own: await judgeByOwnTests(branch) };
  }
  const old = await judgeOldForm(branch);
  if (old.tree === tree) return { oldRuns: old.runs, own: old };
  if (!isBroken(old.runs)) return { oldRuns: old.runs, own: await addOwnForm(branch, old) };
  const own = await judgeByOwnTests(branch);
  const oldRuns = old.runs.filter(({ suite }) => onOldForm.some(({ name }) => name === suite));
  const againstOld = isBroken(oldRuns) ? [oldFormFails(oldRuns)] : old.findings;
  const findings = isBroken(own.runs) ? own.findings : [...againstOld, ...own.findings];
  return { oldRuns, own: { ...own, findings } };
}

function distinct(findings: Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

const asAllowed = (finding: Finding): Finding => ({
  ...finding,
  level: "note",
  waived: "allowed",
  message: `Allowed: ${finding.message}`,
});

/** Judges a branch against the contract of its merge base, which `context` holds. */
export async function judgeBranch(
  context: JudgeContext,
  tree: string,
  options: BranchOptions,
): Promise<{ judgement: Judgement; pullRequest: BranchRecord }> {
  const { repo, contract } = context;
  const changes = await sortBranch(context, tree);
  const { weakenings, insertions, moves } = changes;
  const { own, oldRuns } = await runBothForms({ ...options, context, tree, changes });
  const inForce = ({ rule, path }: Finding): boolean => ruleApplies(contract.config, rule, path);
  const found = distinct([...own.findings, ...callOwnRoll(oldRuns, own.runs, changes)]).filter(inForce);

  const isSuspect = found.some(({ level }) => level === "suspect");
  const source = isSuspect ? await readComparable(repo, changes.comparison.source) : [];
  const digest = digestOfBranch(changes, found.filter(isApprovable), { source, runs: own.runs });
  const approval = approvalOf(digest, options.allowed);
  const toApprove = [
    ...weakenings.map((edit) => findingOfEdit(edit, edit.rule, "breach")),
    ...found.filter(isApprovable),
  ];
  const findings = [...(approval === "given" ? [] : toApprove), ...found.filter((finding) => !isApprovable(finding))];
  const coversInsertions = weakenings.length > 0 || found.some(({ rule }) => rule === "old-form-fails");
  const notes = [
    ...(approval === "given" ? toApprove.map(asAllowed) : []),
    ...(coversInsertions ? insertions.map((edit) => findingOfEdit(edit, "inserted", "note")) : []),
    ...distinct(own.notes).filter(inForce),
  ];
  // Whoever is asked to approve should see what the old tests say.
  const showsOldForm = approval !== "given" && toApprove.length > 0 && hasFailures(oldRuns) && !isBroken(own.runs);
  const runs = showsOldForm ? oldRuns : own.runs;
  return {
    judgement: { ...own, tree, runs, findings, notes, verdict: verdictOf(runs, findings) },
    pullRequest: {
      base: options.base,
      approval,
      digest,
      form: showsOldForm ? "old" : "branch",
      moves,
      weakenings: weakenings.map(shortened),
      insertions: insertions.map(shortened),
    },
  };
}
