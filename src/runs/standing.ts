import { groupBy } from "../base/lists.ts";
import type { Verdict } from "../judge/judgement.ts";
import type { Store } from "../store/store.ts";
import { countFailing, readOpenRuns, readOpenSuites } from "../store/triage/open.ts";
import { settleRuns } from "../store/triage/settle.ts";
import { findAcceptance } from "./accept.ts";
import { loadRun, summaryOf } from "./history.ts";
import type { BranchStanding, RunSummary } from "./shapes.ts";

interface ProjectStanding {
  /** The default branch, then the others from the latest on. */
  branches: BranchStanding[];
  /** The runs whose breach, suspicion or lack of an answer still stands, newest first. */
  flagged: FlaggedRun[];
}

export interface FlaggedRun {
  outcome: Exclude<Verdict, "green" | "red">;
  run: RunSummary;
}

const WORST_FIRST: readonly Verdict[] = ["breach", "red", "inconclusive", "suspect", "green"];

async function isAccepted(store: Store, { outcome, run }: FlaggedRun): Promise<boolean> {
  if (outcome !== "suspect") return false;
  return (await findAcceptance(store, (await loadRun(store, run.id)).record.patchDigest ?? "")) !== null;
}

/** The one answer to how the project stands. */
export async function readProjectStanding(store: Store): Promise<ProjectStanding> {
  await settleRuns(store);
  const rows = (await readOpenRuns(store)).filter(({ on_offer }) => on_offer !== 1).reverse();
  const suites = groupBy(await readOpenSuites(store), ({ run_id }) => run_id);
  const failures = await countFailing(store);
  const flagged: FlaggedRun[] = [];
  for (const row of rows) {
    const outcome = suites.get(row.id)?.find((suite) => suite.outcome !== "clear")?.outcome;
    const found = outcome && outcome !== "clear" && { outcome, run: summaryOf(row) };
    if (found && !(await isAccepted(store, found))) flagged.push(found);
  }
  const branches = [...groupBy(rows, ({ branch }) => branch)].flatMap(([branch, own]): BranchStanding[] => {
    const runs = own.map(summaryOf);
    const failing = (isQuarantined: boolean): (typeof failures)[number] | undefined =>
      failures.find((each) => each.branch === branch && each.isQuarantined === isQuarantined);
    const witness = (verdict: Verdict): RunSummary | undefined => {
      if (verdict === "green") return runs.find(({ partial }) => !partial) ?? runs[0];
      if (verdict === "red") return runs.find(({ id }) => id === failing(false)?.runId);
      return flagged.find(({ outcome, run }) => outcome === verdict && run.branch === branch)?.run;
    };
    const verdict = WORST_FIRST.find(witness) ?? "green";
    const run = witness(verdict);
    const counts = { failing: failing(false)?.tests ?? 0, quarantined: failing(true)?.tests ?? 0 };
    return run ? [{ branch, isDefault: own[0]?.on_default_branch === 1, verdict, ...counts, run }] : [];
  });
  return { flagged, branches: branches.sort((a, b) => Number(b.isDefault) - Number(a.isDefault)) };
}
