import { Refusal } from "../../base/refusal.ts";
import { firstLine, plural } from "../../base/text.ts";
import { canWriteState, openRepo } from "../../repo/repo.ts";
import { shortId } from "../../runs/run-record.ts";
import type { BranchStanding } from "../../runs/shapes.ts";
import { readProjectStanding } from "../../runs/standing.ts";
import { openStore } from "../../store/store.ts";
import { teamDatabaseUrl } from "../../store/team-mode.ts";
import { localTime, table } from "../terminal.ts";

const LISTED_BRANCHES = 10;

function rowOf({ branch, verdict, failing, quarantined, run }: BranchStanding): string[] {
  const remarks = [
    failing > 0 && `${plural(failing, "test")} failing`,
    quarantined > 0 && `${quarantined} in quarantine`,
    run.uncommitted && "with uncommitted work",
    verdict === "green" && run.partial && "only some tests have run",
  ];
  const when = `run ${shortId(run.id)}, ${localTime(run.startedAt)}`;
  return [branch ?? "(no branch)", verdict, when, remarks.filter(Boolean).join(", ")];
}

/** `standing` is null where the records are out of reach. The contract is worth showing without them. */
export async function describeStanding(cwd: string): Promise<{ standing: BranchStanding[] | null; lines: string[] }> {
  const repo = await openRepo(cwd);
  try {
    if (!teamDatabaseUrl() && !canWriteState(repo)) return { standing: null, lines: [] };
    const { branches } = await readProjectStanding(await openStore(repo));
    const rest = branches.length - LISTED_BRANCHES;
    const lines = table(branches.slice(0, LISTED_BRANCHES).map(rowOf));
    return { standing: branches, lines: rest > 0 ? [...lines, `and ${rest} more`] : lines };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { standing: null, lines: [`Not known. ${firstLine(error.message)}`] };
  }
}
