import { sql } from "kysely";
import { Refusal } from "../../base/refusal.ts";
import { requireRole } from "../../members/access.ts";
import { commandLineOffice } from "../../members/office.ts";
import { openRepo } from "../../repo/repo.ts";
import { appendAudit } from "../../store/audit.ts";
import { BATCH, inBatches } from "../../store/batches.ts";
import { OPEN_STATES } from "../../store/jobs.ts";
import type { JobState } from "../../store/schema/jobs.ts";
import { openLocalStore, type Store } from "../../store/store.ts";
import type { Tables } from "../../store/tables.ts";
import { DATABASE_URL, teamDatabaseUrl } from "../../store/team-mode.ts";
import { inTransaction } from "../../store/transaction.ts";
import type { Invocation } from "../invocation.ts";
import { MergedClusters } from "./merged-clusters.ts";
import { type AnyRow, TeamDecisions } from "./team-decisions.ts";

export interface Copied {
  /** Rows by table. `present`: the team had that row, or one of its own in that place, which stands. */
  tables: Record<string, { copied: number; present: number }>;
  files: number;
  mergedClusters: number;
}

/** They are no history. A laptop's tokens must not open the team's doors. */
const LEFT_BEHIND = ["migrations", "projects", "members", "tokens", "workers", "schedule_marks"];

const UNFINISHED = {
  state: "parked",
  open_key: null,
  error_code: "JOB_COPIED",
  reason: "It had not ended when its history was copied here.",
};

/** In the order of their making, so a row never comes before one that it refers to. */
async function tablesToCopy({ db }: Store): Promise<(keyof Tables)[]> {
  const query = sql<{ name: keyof Tables }>`select name from sqlite_schema where type = 'table' order by rowid`;
  const names = (await query.execute(db)).rows.map(({ name }) => name);
  return names.filter((name) => !LEFT_BEHIND.includes(name) && !/^(sqlite_|blob)/.test(name));
}

async function requireSameProject(local: Store, team: Store): Promise<void> {
  const first = await local.db.selectFrom("runs").select("id").orderBy("id").executeTakeFirst();
  const copies = team.db.selectFrom("runs").select("project_id");
  const copy = first && (await copies.where("id", "=", first.id).executeTakeFirst());
  if (copy && copy.project_id !== team.projectId) {
    throw new Refusal("COPIED_ELSEWHERE", {
      problem: "This history is in the database already, under another project's name.",
      remedy: "Set `project` in fairgreen.yaml back to what it was at that copy.",
    });
  }
}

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

async function copyTable(
  local: Store,
  team: Store,
  table: keyof Tables,
  { merged, decisions }: { merged: MergedClusters; decisions: TeamDecisions },
): Promise<Copied["tables"][string]> {
  const after = async (last?: AnyRow): Promise<AnyRow[]> => {
    const query = sql<AnyRow>`select rowid, * from ${sql.table(table)} where rowid > ${last?.rowid ?? 0} order by rowid limit ${BATCH}`;
    return (await query.execute(local.db)).rows;
  };
  const counts = { copied: 0, present: 0 };
  for await (const batch of inBatches(after)) {
    const rows: AnyRow[] = [];
    for (const row of batch) {
      if (await decisions.overrule(table, row)) counts.present++;
      else rows.push({ ...(await asTeamRow(table, row, merged)), project_id: team.projectId });
    }
    if (rows.length === 0) continue;
    const { numInsertedOrUpdatedRows: added } = await team.db
      .insertInto(table)
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    counts.copied += Number(added);
    counts.present += rows.length - Number(added);
  }
  return counts;
}

async function copyAll(from: Invocation, local: Store, team: Store, actor: string): Promise<Copied> {
  const merged = await MergedClusters.between(local, team);
  const decisions = await TeamDecisions.read(team);
  await requireSameProject(local, team);
  await decisions.requireNoClash(local, merged);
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
      copied.tables[table] = await copyTable(local, locked, table, { merged, decisions });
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
