import { Refusal } from "../../base/refusal.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { sameTestFinder } from "../../judge/same-test.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import { type Head, mergeBase, type Repo } from "../../repo/repo.ts";
import type { StoredRun } from "../../runs/history.ts";
import { type RecordedTest, type RunRecord, shortId } from "../../runs/run-record.ts";
import { newIssueRecord } from "../issues.ts";
import type { IssueRecord } from "../session-record.ts";

/** Past these, the rest is summed up. */
const MAX_SKIPPED_ISSUES = 100;
const MAX_TESTS_PER_ISSUE = 1000;

export interface Reproduction {
  /** The tests that failed there and fail here, as they are known here. */
  failures: SuiteTest[];
  skipped: IssueRecord[];
}

export function otherCommitWarning({ id, commit }: RunRecord, head: Head): string | null {
  if (commit === null || head.commit?.startsWith(commit)) return null;
  const here = head.commit?.slice(0, 8) ?? "not made yet";
  return `Run ${shortId(id)} tested commit ${commit.slice(0, 8)}, and HEAD is ${here}. Its failures may not be this tree's.`;
}

/** A branch that was made from the run's own, or took it in, has its failures too. */
export async function isOfOtherBranch(repo: Repo, { branch, commit }: RunRecord, head: Head): Promise<boolean> {
  if (branch === null || head.branch === null || branch === head.branch) return false;
  return commit === null || head.commit === null || (await mergeBase(repo, commit, head.commit)) !== commit;
}

/** Whether a session's first run has other code than the run that it fixes, by more than the time between them. */
export function isElsewhere(asked: RunRecord, first: RunRecord): boolean {
  return asked.branch !== first.branch || Boolean(asked.uncommitted && !first.coverage?.worktree);
}

/** An import is only ever reproduced, and says so where it is not. */
export async function requireItsBranch(repo: Repo, run: RunRecord, head: Head): Promise<void> {
  if (run.source === "import" || !(await isOfOtherBranch(repo, run, head))) return;
  throw new Refusal("OTHER_BRANCH", {
    problem: `Run ${shortId(run.id)} tested ${run.branch}, and ${head.branch} is checked out.`,
    remedy: `Switch to that branch, or fix it where it is: fairgreen fix ${shortId(run.id)} --queue --wait`,
  });
}

function whyNot(matches: SuiteTest[], { verdict, runs }: Judgement): string {
  if (verdict === "breach") return "The contract is breached here, which a person has to settle first.";
  if (matches.some(({ status }) => status === "passed")) {
    return "Not reproduced: it passes here. It may be flaky, fixed already, or due to that machine.";
  }
  if (matches.length > 0) return "Not reproduced: it is skipped here.";
  const isCutShort = runs.some(({ doubt, tests }) => doubt || tests.some(({ standIn }) => standIn));
  const advice = isCutShort ? "Some tests could not run; see `fairgreen report`." : "Check that a suite runs it.";
  return `Not reproduced: no test of that name ran here. ${advice}`;
}

/** Sorts the failures of a run from elsewhere by whether the same tests failed in a run made here. */
export async function reproduce({ record, readTests }: StoredRun, here: Judgement): Promise<Reproduction> {
  const findSame = sameTestFinder(testsOf(here.runs));
  const titles = new Map(record.clusters.map(({ id, title }) => [id, title]));
  const failures = new Set<SuiteTest>();
  const skipped = new Map<string, IssueRecord>();
  const skip = ({ suite, file, name, cluster = "" }: RecordedTest, reason: string): void => {
    const isListed = skipped.size < MAX_SKIPPED_ISSUES || skipped.has(`${cluster} ${reason}`);
    const key = isListed ? `${cluster} ${reason}` : reason;
    const title = isListed ? (titles.get(cluster) ?? name) : "Other failures";
    const issue = skipped.get(key) ?? newIssueRecord(title, "skipped", reason);
    if (issue.tests.length < MAX_TESTS_PER_ISSUE) issue.tests.push({ suite, file, name });
    skipped.set(key, issue);
  };
  for await (const test of readTests()) {
    if (test.status !== "failed") continue;
    const matches = findSame(test);
    const failing = here.verdict === "red" ? matches.filter(({ status }) => status === "failed") : [];
    for (const match of failing) failures.add(match);
    if (failing.length === 0) skip(test, whyNot(matches, here));
  }
  return { failures: [...failures], skipped: [...skipped.values()] };
}
