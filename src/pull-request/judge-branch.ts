import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Suite } from "../config/suite-schema.ts";
import { type Contract, describeContract } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import { findingOfEdit, shortened } from "../contract/test-diff/edit.ts";
import { readComparable } from "../contract/weakenings.ts";
import { together } from "../judge/checks.ts";
import type { JudgeContext } from "../judge/context.ts";
import { judge, judgeBothForms } from "../judge/judge.ts";
import { hasFailures, type Judgement, verdictOf } from "../judge/judgement.ts";
import { isBroken, runOldForm } from "../judge/old-form.ts";
import { callOwnRoll } from "../judge/own-roll.ts";
import { objection } from "../judge/reading.ts";
import { examineSource } from "../judge/source-findings.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { BranchRecord } from "../runs/branch-record.ts";
import { approvalOf, digestOfBranch, digestStart, isApprovable } from "./approval.ts";
import { type BranchChanges, sortBranch } from "./changes.ts";

interface BranchOptions {
  /** The commit of the merge base. */
  base: string;
  /** The digests that a person has allowed. */
  allowed: readonly string[];
  suites: readonly Suite[];
  deep?: boolean;
  /** Adds what a second reader says. */
  read?(own: Judgement): Promise<Judgement>;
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
  if (mixed.length === 0) return own;
  const { examineMixedValues } = await import("../judge/values/examine.ts");
  const inMixed = together([
    await examineSource(context, mixed),
    await examineMixedValues(context, mixed, context.under(contract)),
  ]);
  return { ...own, checks: [...own.checks, ...inMixed.checks], findings: [...own.findings, ...inMixed.findings] };
}

async function runBothForms(branch: OpenedBranch): Promise<BothForms> {
  const { context, tree, changes, suites, deep } = branch;
  if (changes.weakenings.length > 0) {
    const own = await judgeByOwnTests(branch);
    const ownForm = { tree, runs: own.runs, touched: [], rewritten: [] };
    const { runs: oldRuns } = await runOldForm(context, changes.comparison, ownForm, suites);
    return { oldRuns, own: { ...own, findings: [...own.findings, ...callOwnRoll(oldRuns, own.runs, changes)] } };
  }
  const { judgement, oldRuns } = await judgeBothForms(
    context.under({ ...context.contract, admitsAdditions: true }),
    tree,
    { suites, deep, guardsNewFiles: true },
  );
  const oldFormFails = judgement.findings.filter(({ rule }) => rule === "old-form-fails");
  if (oldFormFails.length === 0) return { oldRuns, own: judgement };
  // A person may allow that, and then the branch's own tests are the contract.
  const own = await judgeByOwnTests(branch);
  const absent = callOwnRoll(oldRuns, own.runs, changes);
  return { oldRuns, own: { ...own, findings: [...oldFormFails, ...own.findings, ...absent] } };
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
  const { own: judged, oldRuns } = await runBothForms({ ...options, context, tree, changes });
  const own = (await options.read?.(judged)) ?? judged;
  const inForce = ({ rule, path }: Finding): boolean => ruleApplies(contract.config, rule, path);
  const found = distinct(own.findings).filter(inForce);

  const isSuspect = found.some(({ level }) => level === "suspect");
  const source = isSuspect || options.allowed.length > 0 ? await readComparable(repo, changes.comparison.source) : [];
  const digestWith = (...more: Finding[]): string | null =>
    digestOfBranch(changes, [...found.filter(isApprovable), ...more], { source, runs: own.runs });
  const digest = digestWith();
  // A reader need not object twice, and what was allowed despite its objection stays allowed.
  const wasAllowed = digest !== null && options.allowed.includes(digestWith(objection("")) ?? "");
  const approval = wasAllowed ? "given" : approvalOf(digest, options.allowed);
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
