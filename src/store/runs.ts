import { type RawBuilder, type SqlBool, sql } from "kysely";
import { chunksOf } from "../base/lists.ts";
import { newId, type Store } from "./store.ts";
import type { RunRow, TestResultRow } from "./tables.ts";

/** Keeps one insert below both engines' limit on parameters. */
const ROWS_PER_INSERT = 1000;

/** Returns the cluster's id, which is the same for this cause in every run. */
export async function noteCluster(store: Store, runId: string, signature: string, title: string): Promise<string> {
  const row = await store.db
    .insertInto("clusters")
    .values({ id: newId(), project_id: store.projectId, signature, title, first_run_id: runId, last_run_id: runId })
    .onConflict((conflict) => conflict.columns(["project_id", "signature"]).doUpdateSet({ title, last_run_id: runId }))
    .returning("id")
    .executeTakeFirstOrThrow();
  return row.id;
}

export async function insertRun(
  { db, projectId }: Store,
  run: Omit<RunRow, "project_id">,
  results: Omit<TestResultRow, "project_id" | "run_id" | "position">[],
): Promise<void> {
  const rows = results.map((result, position) => ({ ...result, position, run_id: run.id, project_id: projectId }));
  await db.transaction().execute(async (transaction) => {
    await transaction
      .insertInto("runs")
      .values({ ...run, project_id: projectId })
      .execute();
    for (const chunk of chunksOf(rows, ROWS_PER_INSERT)) {
      await transaction.insertInto("test_results").values(chunk).execute();
    }
  });
}

export function idMatches(idPart: string): RawBuilder<SqlBool> {
  const literal = idPart.toLowerCase().replace(/[^0-9a-f-]/g, "?");
  return sql`(id like ${`${literal}%`} or id like ${`%${literal}`})`;
}

/** Newest first. `idPart` narrows the list to ids that begin or end with it. */
export function listRunRows({ db, projectId }: Store, limit: number, idPart = ""): Promise<RunRow[]> {
  return db
    .selectFrom("runs")
    .selectAll()
    .where("project_id", "=", projectId)
    .where(idMatches(idPart))
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
}
