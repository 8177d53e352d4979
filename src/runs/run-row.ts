import { clip } from "../base/text.ts";
import { isDefaultBranch } from "../repo/default-branch.ts";
import type { Repo } from "../repo/repo.ts";
import { insertRun, type SuiteWord } from "../store/runs.ts";
import { PARTIAL_RUN } from "../store/schema/records.ts";
import type { RunReach } from "../store/schema/standing.ts";
import { mergedBranches } from "./merged-branches.ts";
import type { Records } from "./records.ts";
import type { RunRecord } from "./run-record.ts";

const MAX_SUBJECT_LENGTH = 200;

/** None where this clone does not have the commit. */
export async function subjectOf({ git }: Repo, commit: string | null): Promise<string | undefined> {
  if (commit === null) return undefined;
  const query = ["rev-list", "--max-count=1", "--missing=allow-any", "--format=%s", "--end-of-options", commit, "--"];
  return clip((await git.text(query, { allow: [128] })).split("\n")[1] ?? "", MAX_SUBJECT_LENGTH) || undefined;
}

function suiteWords({ verdict, suites, coverage }: RunRecord): SuiteWord[] {
  const outcomeOf = (isInDoubt: boolean): SuiteWord["outcome"] => {
    if (verdict === "breach" || verdict === "suspect") return verdict;
    return isInDoubt ? "inconclusive" : "clear";
  };
  if (!coverage)
    return [{ suite: "", extent: "some", part: null, outcome: outcomeOf(suites.some(({ doubt }) => doubt)) }];
  return suites.map(({ name, doubt }) => ({
    suite: name,
    extent: coverage.extents[name] ?? "some",
    part: coverage.narrowedBy,
    outcome: outcomeOf(doubt !== null),
  }));
}

/** Adds a whole run to the list of runs, with what it stands for. */
export async function listRun(
  { repo, store }: Records,
  record: RunRecord,
  blobs: Record<string, string>,
): Promise<void> {
  const { id, verdict, source, tests, branch, commit, tree, coverage, onOffer, partial } = record;
  const worktree = coverage?.worktree ?? null;
  const isDefault = await isDefaultBranch(repo, branch);
  const reach: RunReach = {
    merged: isDefault && !onOffer ? await mergedBranches(repo, store, { branch, commit, worktree }) : [],
    suites: coverage?.contractSuites ?? null,
    isAgainstBase: Boolean(record.pullRequest),
  };
  const row = {
    id,
    verdict,
    source,
    ...tests,
    branch,
    tree,
    worktree,
    head_commit: commit,
    subject: record.subject ?? null,
    is_uncommitted: Number(Boolean(coverage?.isUncommitted)),
    has_own_tests: Number(Boolean(coverage?.hasOwnTests)),
    on_offer: onOffer ? 1 : partial ? PARTIAL_RUN : 0,
    on_default_branch: Number(isDefault),
    reach: JSON.stringify(reach),
    evidence: JSON.stringify(blobs),
    started_at: record.startedAt,
    duration_ms: record.durationMs,
  };
  await insertRun(store, row, suiteWords(record));
}
