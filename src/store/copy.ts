import { sql } from "kysely";
import { Refusal } from "../base/refusal.ts";
import { BATCH, inBatches } from "./paging.ts";
import { insertNewRows, readRows, rowsIn } from "./rows.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";
import { readSignatures } from "./triage/twins.ts";

export type AnyRow = Record<string, string | number | null>;

/** They are no history. A laptop's tokens must not open the team's doors. */
const LEFT_BEHIND = ["migrations", "projects", "members", "tokens", "workers", "schedule_marks"];

/** In the order of their making, so a row never comes before one that it refers to. */
export async function tablesToCopy({ db }: Store): Promise<(keyof Tables)[]> {
  const query = sql<{ name: keyof Tables }>`select name from sqlite_schema where type = 'table' order by rowid`;
  const names = (await query.execute(db)).rows.map(({ name }) => name);
  return names.filter((name) => !LEFT_BEHIND.includes(name) && !/^(sqlite_|blob)/.test(name));
}

export async function requireSameProject(local: Store, team: Store): Promise<void> {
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

/** Of a laptop's table, in the order of their making. */
export function batchesToCopy({ db }: Store, table: keyof Tables): AsyncGenerator<AnyRow[]> {
  return inBatches(async (last?: AnyRow) => {
    const query = sql<AnyRow>`select rowid, * from ${sql.table(table)} where rowid > ${last?.rowid ?? 0} order by rowid limit ${BATCH}`;
    return (await query.execute(db)).rows;
  });
}

/** Returns how many the team did not have. */
export function addCopies(team: Store, table: keyof Tables, rows: AnyRow[]): Promise<number> {
  return insertNewRows(team, table as "runs", rows as never);
}

/** By the laptop's id of each cause that the team knows under another: the team's. */
export async function teamIdsOfClusters(local: Store, team: Store): Promise<Map<string, string>> {
  const localIds = new Map((await readRows(local, "clusters")).map(({ signature, id }) => [signature, id]));
  const known = await readSignatures(team, "signature", [...localIds.keys()]);
  const pairs = [...known].map(([id, signature]) => [localIds.get(signature) ?? "", id] as const);
  return new Map(pairs.filter(([localId, id]) => localId !== id));
}

export async function campaignIds(store: Store): Promise<Set<string>> {
  return new Set((await rowsIn(store, "campaigns").select("id").execute()).map(({ id }) => id));
}

/** The `scope` of each is its cluster. */
export function openCampaigns(store: Store): Promise<Tables["heal_places"][]> {
  return readRows(store, "heal_places", { breaker: "cluster" });
}
