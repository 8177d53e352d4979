import path from "node:path";
import { readText, writeAtomically } from "../base/files.ts";
import type { Suite } from "../config/suite-schema.ts";
import { reachedEveryTest } from "../judge/completeness/evidence.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Judgement } from "../judge/judgement.ts";
import type { Head, Repo } from "../repo/repo.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { RunSuiteRow } from "../store/schema/standing.ts";
import { newId } from "../store/store.ts";
import { teamDatabaseUrl } from "../store/team-mode.ts";
import { contractSetAside } from "./judging/weakened.ts";
import type { RunCoverage } from "./run-record.ts";

/** Tells one working tree from all others, also in a team. A checkout of CI is gone after its job, and is nobody's. */
export function worktreeName({ worktreeStateDir }: Repo): string | null {
  if (process.env.CI && teamDatabaseUrl()) return null;
  const file = path.join(worktreeStateDir, "name");
  if (!readText(file)) writeAtomically(file, newId());
  return readText(file) ?? null;
}

function extentOf(suite: Suite | undefined, run: SuiteRun): RunSuiteRow["extent"] {
  if (!suite || run.doubt) return "some";
  const failures = run.tests.filter(({ status }) => status === "failed");
  const isWhole = failures.length === 0 || (reachedEveryTest(suite, run) && !failures.some(({ standIn }) => standIn));
  if (isWhole) return "every-test";
  return run.brokeOff ? "some" : "every-file";
}

interface Judged {
  context: JudgeContext;
  judgement: Judgement;
  head: Head;
  part?: { typed: string };
}

/** What a judged run stands for. */
export async function coverageOf({ context, judgement, head, part }: Judged): Promise<RunCoverage> {
  const { repo, contract } = context;
  const worktree = head.job ? head.job.worktree : worktreeName(repo);
  const narrowedBy = part?.typed ?? (head.job?.args.join(" ") || null);
  const extents = judgement.runs.map((run) => {
    const suite = contract.suites.find(({ name }) => name === run.suite);
    return [run.suite, narrowedBy === null ? extentOf(suite, run) : "some"];
  });
  return {
    worktree,
    narrowedBy,
    isUncommitted: worktree !== null && judgement.tree !== head.tree,
    hasOwnTests: (await contractSetAside(context, head)) !== null,
    extents: Object.fromEntries(extents),
    contractSuites: contract.suites.map(({ name }) => name),
  };
}
