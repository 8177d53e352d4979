import { Refusal } from "../../base/refusal.ts";
import { requireRole } from "../../members/access.ts";
import { commandLineOffice } from "../../members/office.ts";
import { openRepo } from "../../repo/repo.ts";
import { appendAudit, findAudit } from "../../store/audit.ts";
import {
  type AnyRow,
  addCopies,
  batchesToCopy,
  campaignIds,
  openCampaigns,
  requireSameProject,
  tablesToCopy,
  teamIdsOfClusters,
} from "../../store/copy.ts";
import { OPEN_STATES } from "../../store/jobs.ts";
import type { JobState } from "../../store/schema/jobs.ts";
import { inTransaction, openLocalStore, type Store } from "../../store/store.ts";
import type { Tables } from "../../store/tables.ts";
import { DATABASE_URL, teamDatabaseUrl } from "../../store/team-mode.ts";
import { auditSubject } from "../../store/triage/quarantine.ts";
import type { Invocation } from "../invocation.ts";
import { shortId } from "../run-record.ts";
import { MergedClusters } from "./merged-clusters.ts";

export interface Copied {
  /** Rows by table. `present`: the team had that row, or one of its own in that place, which stands. */
  tables: Record<string, { copied: number; present: number }>;
  files: number;
  mergedClusters: number;
}

const UNFINISHED = {
  state: "parked",
  open_key: null,
  error_code: "JOB_COPIED",
  reason: "It had not ended when its history was copied here.",
};

async function asTeamRow(table: keyof Tables, { rowid: _, ...own }: AnyRow, merged: MergedClusters): Promise<AnyRow> {
  const renamed = Object.entries(own).map(([key, value]) => [
    key,
    typeof value === "string" ? merged.inText(value) : value,
  ]);
  const row: AnyRow = Object.fromEntries(renamed);
  // The team's later runs have not had their word on it yet.
  if (table === "runs") Object.assign(row, { is_settled: 0, evidence: await merged.inEvidence(`${row.evidence}`) });
  if (table === "fix_sessions" && row.record) row.record = await merged.inBlob(`${row.record}`);
  return table === "jobs" && OPEN_STATES.includes(row.state as JobState) ? { ...row, ...UNFINISHED } : row;
}

/** What the team has already. */
interface Theirs {
  merged: MergedClusters;
  campaigns: ReadonlySet<string>;
}

/** To end a campaign or a quarantine is to delete rows. A later copy from a laptop must not bring those back. */
async function wasEnded(team: Store, table: keyof Tables, row: AnyRow, { campaigns }: Theirs): Promise<boolean> {
  if (table === "heal_places") return campaigns.has(`${row.campaign_id}`);
  if (table !== "quarantines") return false;
  const release = await findAudit(team, "release", auditSubject(JSON.parse(`${row.test}`)));
  return release !== undefined && release.at >= `${row.at}`;
}

async function requireNoClash(local: Store, team: Store, { merged, campaigns }: Theirs): Promise<void> {
  const scopes = new Set((await openCampaigns(team)).map(({ scope }) => scope));
  for (const { scope, campaign_id: id } of await openCampaigns(local)) {
    if (campaigns.has(id) || !scopes.has(merged.inText(scope))) continue;
    throw new Refusal("CAMPAIGN_CLASH", {
      problem: `Campaign ${shortId(id)} is open here, and the team has one open for the same cluster. Nothing was copied.`,
      remedy: `End one of them, as with \`${DATABASE_URL}= fairgreen heal reject ${shortId(id)} --reason ...\`.`,
    });
  }
}

async function copyTable(
  local: Store,
  team: Store,
  table: keyof Tables,
  theirs: Theirs,
): Promise<Copied["tables"][string]> {
  const counts = { copied: 0, present: 0 };
  for await (const batch of batchesToCopy(local, table)) {
    const rows: AnyRow[] = [];
    for (const row of batch) {
      if (await wasEnded(team, table, row, theirs)) counts.present++;
      else rows.push(await asTeamRow(table, row, theirs.merged));
    }
    const added = await addCopies(team, table, rows);
    counts.copied += added;
    counts.present += rows.length - added;
  }
  return counts;
}

async function copyAll(from: Invocation, local: Store, team: Store, actor: string): Promise<Copied> {
  const merged = new MergedClusters(await teamIdsOfClusters(local, team), team);
  const theirs = { merged, campaigns: await campaignIds(team) };
  await requireSameProject(local, team);
  await requireNoClash(local, team, theirs);
  const copied: Copied = { tables: {}, files: 0, mergedClusters: merged.count };
  for await (const hash of local.blobs.hashes()) {
    from.signal.throwIfAborted();
    from.progress(`copying file ${++copied.files}`);
    await team.blobs.put(await local.blobs.get(hash));
  }
  await inTransaction(team, async (locked) => {
    for (const table of await tablesToCopy(local)) {
      from.signal.throwIfAborted();
      from.progress(`copying ${table}`);
      copied.tables[table] = await copyTable(local, locked, table, theirs);
    }
    const subject = `${copied.tables.runs?.copied} runs`;
    await appendAudit(locked, { actor, action: "store copy", subject, reason: null });
  });
  return copied;
}

/** All of the rows arrive, or none. It brings labels and quarantines, so it is a reviewer's. */
export async function copyHistory(from: Invocation): Promise<Copied> {
  if (!teamDatabaseUrl()) {
    throw new Refusal("TEAM_MODE_OFF", {
      problem: "There is no team's database to copy to.",
      remedy: `Set ${DATABASE_URL} to it. See docs/team.md.`,
    });
  }
  const { store: team, caller } = await commandLineOffice(from);
  requireRole(caller, "reviewer");
  const local = await openLocalStore(await openRepo(from.cwd));
  // The transaction holds other commands off, so that no row can come to name a file that was not copied.
  return inTransaction(local, (locked) => copyAll(from, locked, team, caller.name));
}
