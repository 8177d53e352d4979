import { sql } from "kysely";
import { chunksOf } from "../base/lists.ts";
import { idMatches } from "./ids.ts";
import { BATCH, type PageRequest } from "./paging.ts";
import { insertRows, newestFirst, type RowValues, rowsIn, updateRows } from "./rows.ts";
import type { ClusterRow, RunRow } from "./schema/records.ts";
import type { RunSuiteRow } from "./schema/standing.ts";
import { newId, type Store } from "./store.ts";

/** Returns each cause's cluster by its signature. A cluster's id is the same in every run. */
export async function noteClusters(
  { db, projectId }: Store,
  runId: string,
  causes: readonly Pick<ClusterRow, "signature" | "title">[],
): Promise<Map<string, string>> {
  const titles = new Map(causes.toReversed().map(({ signature, title }) => [signature, title]));
  const ids = new Map<string, string>();
  const common = { project_id: projectId, first_run_id: runId, last_run_id: runId };
  const clusters = [...titles].map(([signature, title]) => ({ id: newId(), signature, title, ...common }));
  // In one order, so that two machines cannot each hold a row that the other waits for.
  clusters.sort((a, b) => (a.signature < b.signature ? -1 : 1));
  for (const chunk of chunksOf(clusters, BATCH)) {
    const rows = await db
      .insertInto("clusters")
      .values(chunk)
      .onConflict((conflict) =>
        conflict.columns(["project_id", "signature"]).doUpdateSet({
          title: sql`excluded.title`,
          last_run_id: sql`case when clusters.last_run_id > ${runId} then clusters.last_run_id else ${runId} end`,
        }),
      )
      .returning(["id", "signature"])
      .execute();
    for (const { id, signature } of rows) ids.set(signature, id);
  }
  return ids;
}

export type SuiteWord = Omit<RunSuiteRow, "project_id" | "run_id">;

export async function insertRun(
  store: Store,
  run: RowValues<"runs">,
  suites: readonly SuiteWord[] = [],
): Promise<void> {
  const words = suites.map((suite) => ({ ...suite, run_id: run.id }));
  await insertRows(store, "run_suites", words);
  await insertRows(store, "runs", [run]);
}

/** Newest first. `idPart` narrows the list to ids that begin or end with it. */
export function listRunRows(store: Store, limit: number, idPart = ""): Promise<RunRow[]> {
  return newestFirst(rowsIn(store, "runs").selectAll().where(idMatches(idPart)), { limit });
}

export function listRunSummaries(
  store: Store,
  { verdict, branch, ...page }: PageRequest & { verdict?: string; branch?: string },
): Promise<Omit<RunRow, "project_id" | "evidence" | "tree">[]> {
  const runs = rowsIn(store, "runs", { verdict, branch })
    .select(["id", "started_at", "duration_ms", "source", "verdict", "branch", "head_commit"])
    .select(["total", "passed", "failed", "skipped", "on_offer", "subject", "is_uncommitted"]);
  return newestFirst(runs, page);
}

export function countVerdicts(store: Store, since: string): Promise<{ day: string; verdict: string; runs: unknown }[]> {
  return rowsIn(store, "runs", { on_offer: 0 })
    .select(({ fn }) => [sql<string>`substr(started_at, 1, 10)`.as("day"), "verdict", fn.countAll().as("runs")])
    .where("started_at", ">=", since)
    .groupBy(["day", "verdict"])
    .execute();
}

export async function setEvidence(store: Store, id: string, blobs: Record<string, string>): Promise<void> {
  await updateRows(store, "runs", { id }, { evidence: JSON.stringify(blobs) });
}
