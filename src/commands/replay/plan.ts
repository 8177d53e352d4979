import type { Suite } from "../../config/suite-schema.ts";
import { AWAITS_REVIEW } from "../../contract/awaiting.ts";
import type { Contract } from "../../contract/contract.ts";
import { breach } from "../../contract/findings.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { judge } from "../../judge/judge.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { SECOND_READER, withReading } from "../../judge/reading.ts";
import { sortBranch } from "../../pull-request/changes.ts";
import { judgeBranch, ownContractOf } from "../../pull-request/judge-branch.ts";
import type { Repo } from "../../repo/repo.ts";
import type { RecordedTerms } from "../../runs/judging/open.ts";
import type { RunFolder } from "../../runs/replay/folder.ts";

/** Judging a record in the way that its run was judged. */
export interface ReplayPlan {
  terms: RecordedTerms;
  /** Every suite that `judge` may run. */
  suites: Suite[];
  /** Whether it takes the record's word that a person approved something. */
  trustsApproval: boolean;
  /** A second reader objected. That is taken from the record, since a model need not say the same twice. */
  hasObjection: boolean;
  judge(context: JudgeContext): Promise<Judgement>;
}

export async function planReplay(
  repo: Repo,
  contract: Contract,
  { record, recipe, tests }: RunFolder,
): Promise<ReplayPlan> {
  const { deep, partial, accepted } = recipe.options;
  const tree = recipe.trees.judged;
  const named = contract.suites.filter(({ name }) => recipe.suites.includes(name));
  // A branch may have renamed its suites.
  const suites =
    named.length === recipe.suites.length
      ? named.map((suite) => ({ ...suite, part: recipe.parts?.[suite.name] }))
      : contract.suites;
  const excuses = tests.flatMap(({ quarantinedUntil: until, ...test }) => (until ? [{ test, until }] : []));
  const awaiting = record.findings
    .filter(({ rule }) => rule === AWAITS_REVIEW)
    .map(({ rule, path }) => breach(rule, path, "A change to a test awaited a person's review."));
  const terms = { contract, excuses, awaiting, accepted: accepted && !record.pullRequest, carried: recipe.carried };
  const hasObjection = record.checks.some(({ name, state }) => name === SECOND_READER && state === "objected");
  const read = async (judgement: Judgement): Promise<Judgement> =>
    hasObjection ? withReading(judgement, { by: "A model", state: "objected", detail: "see the record." }) : judgement;
  if (!record.pullRequest) {
    return {
      terms,
      suites,
      hasObjection,
      trustsApproval: accepted || excuses.length > 0,
      judge: async (context) => read(await judge(context, tree, { suites, deep, partial })),
    };
  }
  const { base, approval, digest } = record.pullRequest;
  const allowed = approval === "given" && digest ? [digest] : [];
  const own = await ownContractOf({ repo, contract }, await sortBranch({ repo, contract }, tree), allowed);
  return {
    terms,
    suites: [...new Map([...suites, ...own.suites].map((suite) => [JSON.stringify(suite), suite])).values()],
    hasObjection,
    trustsApproval: allowed.length > 0 || excuses.length > 0,
    judge: async (context) => (await judgeBranch(context, tree, { base, allowed, suites, deep, read })).judgement,
  };
}
