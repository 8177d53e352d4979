import { type RawBuilder, type SqlBool, sql } from "kysely";
import { validate } from "uuid";
import { chunksOf } from "../base/lists.ts";
import { BATCH } from "./batches.ts";
import type { CampaignState } from "./campaign-states.ts";
import type { PageRequest } from "./paging.ts";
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
  { db, projectId }: Store,
  run: Omit<RunRow, "project_id">,
  suites: readonly SuiteWord[] = [],
): Promise<void> {
  const rows = suites.map((suite) => ({ ...suite, project_id: projectId, run_id: run.id }));
  for (const chunk of chunksOf(rows, BATCH)) await db.insertInto("run_suites").values(chunk).execute();
  await db
    .insertInto("runs")
    .values({ ...run, project_id: projectId })
    .execute();
}

export function idMatches(idPart: string, column = "id"): RawBuilder<SqlBool> {
  // No index helps to find a part.
  if (validate(idPart)) return sql`${sql.ref(column)} = ${idPart.toLowerCase()}`;
  const literal = idPart.toLowerCase().replace(/[^0-9a-f-]/g, "?");
  return sql`(${sql.ref(column)} like ${`${literal}%`} or ${sql.ref(column)} like ${`%${literal}`})`;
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

export async function latestCampaigns(
  { db, projectId }: Store,
  clusters: string[],
): Promise<Map<string, { id: string; state: CampaignState }>> {
  if (clusters.length === 0) return new Map();
  const rows = await db
    .selectFrom("campaigns")
    .select(["cluster_id", "id", "state"])
    .where("project_id", "=", projectId)
    .where("cluster_id", "in", clusters)
    .where("is_draft", "=", 0)
    .orderBy("id")
    .execute();
  return new Map(
    rows.map(({ cluster_id, ...campaign }) => [cluster_id, { ...campaign, state: campaign.state as CampaignState }]),
  );
}

export function listRunSummaries(
  { db, projectId }: Store,
  { verdict, branch, before, limit }: Required<PageRequest> & { verdict?: string; branch?: string },
): Promise<Omit<RunRow, "project_id" | "evidence" | "tree">[]> {
  return db
    .selectFrom("runs")
    .select(["id", "started_at", "duration_ms", "source", "verdict", "branch", "head_commit"])
    .select(["total", "passed", "failed", "skipped", "on_offer", "subject", "is_uncommitted"])
    .where((where) => where.and({ project_id: projectId, verdict, branch }))
    .where("id", "<", before)
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
}

export function countVerdicts(
  { db, projectId }: Store,
  since: string,
): Promise<{ day: string; verdict: string; runs: unknown }[]> {
  return db
    .selectFrom("runs")
    .select(({ fn }) => [sql<string>`substr(started_at, 1, 10)`.as("day"), "verdict", fn.countAll().as("runs")])
    .where((where) => where.and({ project_id: projectId, on_offer: 0 }))
    .where("started_at", ">=", since)
    .groupBy(["day", "verdict"])
    .execute();
}
