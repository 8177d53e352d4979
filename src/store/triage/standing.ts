import { type RawBuilder, type SqlBool, sql } from "kysely";
import { DISMISS, takingBack } from "../audit.ts";
import { idMatches, onlyMatch } from "../ids.ts";
import type { PageRequest } from "../paging.ts";
import { type Condition, rowsIn, upsertRow } from "../rows.ts";
import { now, type Store } from "../store.ts";
import type { ClusterLabel } from "./cluster-label.ts";
import { IS_OPEN, quarantineCondition } from "./open.ts";
import { settleRuns } from "./settle.ts";

/** Where a cluster stands, by the runs that were recorded. */
export interface Standing {
  id: string;
  title: string;
  status: "failing" | "resolved";
  runs: number;
  firstRunId: string;
  /** The latest run in which it still fails; else the last that had it. */
  lastRunId: string;
  firstSeenAt: string;
  lastSeenAt: string;
  /** `hasLapsed`: the cluster came back after a pass, so that the label is only a suggestion. */
  labelled: { label: ClusterLabel; by: string; at: string; hasLapsed: boolean } | null;
}

interface StandingFilter extends PageRequest {
  status?: Standing["status"];
  /** Only those that fail, and that no person has set aside by a quarantine or a dismissal. */
  needsPerson?: boolean;
  /** The whole id of a run. */
  run?: string;
  idPart?: string;
  labelledOnly?: boolean;
}

// In these fragments `c` is the cluster, `l` its label, `m` one of its results and `r` the run of that.

/** A recording that was killed leaves results without a run, and those do not count. */
const SIGHTINGS = sql`from test_results s join runs sr on sr.id = s.run_id where s.cluster_id = c.id`;

const OPEN_HERE = sql`from test_results m cross join runs r where m.cluster_id = c.id and ${IS_OPEN} and r.id = m.run_id`;

const IS_FAILING = sql<SqlBool>`((select 1 ${OPEN_HERE} limit 1) is not null)`;

const onLabelledBranch = (result: string): Condition => sql`exists (select 1 from runs own, runs labelled
  where own.id = ${sql.ref(`${result}.run_id`)} and labelled.id = l.run_id and own.on_offer <> 1
    and coalesce(own.branch, '') = coalesce(labelled.branch, ''))`;

/** Since the label, there was a moment at which none of its tests failed on that branch. */
const HAS_LAPSED = sql<SqlBool>`exists (select 1 from test_results m
  where m.cluster_id = c.id and m.run_id >= l.run_id and m.closed_as <> 'failed' and m.closed_by < latest.id
  and not exists (select 1 from test_results t where t.cluster_id = c.id and t.run_id = m.closed_by)
  and ${onLabelledBranch("m")}
  and not exists (select 1 from test_results x where x.cluster_id = c.id and x.run_id >= l.run_id
    and x.run_id < m.closed_by and coalesce(x.closed_by, 'g') > m.closed_by and ${onLabelledBranch("x")}))`;

/** A dismissal holds until the cause is seen again. */
const IS_DISMISSED = sql<SqlBool>`exists (select 1 from audit a where a.project_id = c.project_id
  and a.action = ${sql.lit(DISMISS.cluster)} and a.subject = c.id and a.id > latest.id)`;

/** The hooks take back a label that an agent's script set. */
const IS_A_PERSONS = sql<SqlBool>`not exists (select 1 from audit a where a.project_id = l.project_id
  and a.action = ${sql.lit(takingBack("triage "))} || l.label and a.subject = l.cluster_id and a.at >= l.at)`;

const sighting = (column: string, order: "asc" | "desc"): RawBuilder<string> =>
  sql`(select ${sql.ref(column)} ${SIGHTINGS} order by s.run_id ${sql.raw(order)} limit 1)`;

const LATEST = sql<string>`coalesce((select m.run_id ${OPEN_HERE} and r.on_offer <> 1 order by m.run_id desc limit 1),
  ${sighting("s.run_id", "desc")})`;

/** A cluster that was joined with its twin still answers to its own id. */
const isCalled = (idPart: string): Condition => sql`c.id in (select id from clusters where ${idMatches(idPart)}
  union select cluster_id from cluster_twins where ${idMatches(idPart)})`;

/** Newest first. */
export async function readStandings(store: Store, filter: StandingFilter): Promise<Standing[]> {
  const { db, projectId } = store;
  const { limit, before, status, needsPerson = false, run, idPart, labelledOnly = false } = filter;
  await settleRuns(store);
  const isQuarantined = needsPerson && (await quarantineCondition(store));
  const failingWhere = (condition: Condition): Condition =>
    sql`c.id in (select m.cluster_id from test_results m cross join runs r
      where m.project_id = ${projectId} and ${IS_OPEN} and r.id = m.run_id and ${condition})`;
  const rows = await db
    .selectFrom("clusters as c")
    .innerJoin("runs as latest", (join) => join.on("latest.id", "=", LATEST))
    .leftJoin("cluster_labels as l", (join) => join.onRef("l.cluster_id", "=", "c.id").on(IS_A_PERSONS))
    .select(["c.id", "c.title", "l.label", "l.actor", "l.at", "latest.id as lastRunId"])
    .select([
      "latest.started_at as lastSeenAt",
      sighting("s.run_id", "asc").as("firstRunId"),
      sighting("sr.started_at", "asc").as("firstSeenAt"),
      sql`(select count(distinct s.run_id) ${SIGHTINGS})`.as("runs"),
      sql<Standing["status"]>`case when ${IS_FAILING} then 'failing' else 'resolved' end`.as("status"),
      sql<number>`case when l.label is null then 0 when ${HAS_LAPSED} then 1 else 0 end`.as("lapsed"),
    ])
    .where("c.project_id", "=", projectId)
    .$if(labelledOnly, (query) => query.where("l.label", "is not", null))
    .$if(before !== undefined, (query) => query.where("c.id", "<", before ?? ""))
    .$if(idPart !== undefined, (query) => query.where(isCalled(idPart ?? "")))
    .$if(status === "failing", (query) => query.where(failingWhere(sql`1 = 1`)))
    .$if(status === "resolved", (query) => query.where(sql<SqlBool>`not ${IS_FAILING}`))
    .$if(needsPerson, (query) =>
      query.where(sql<SqlBool>`${failingWhere(sql`r.on_offer <> 1 and not ${isQuarantined}`)} and not ${IS_DISMISSED}`),
    )
    .$if(run !== undefined, (query) =>
      query.where(sql<SqlBool>`exists (select 1 from test_results s where s.cluster_id = c.id and s.run_id = ${run})`),
    )
    .orderBy("c.id", "desc")
    .limit(limit)
    .execute();
  return rows.map(({ label, actor, at, lapsed, runs, ...rest }) => ({
    ...rest,
    runs: Number(runs),
    labelled: label ? { label: label as ClusterLabel, by: actor ?? "", at: at ?? "", hasLapsed: lapsed === 1 } : null,
  }));
}

/** `id` is a whole id, its start or its end. */
export async function findStanding(store: Store, id: string): Promise<Standing> {
  const alike = id ? await readStandings(store, { limit: 2, idPart: id }) : [];
  return onlyMatch(alike, "cluster", id, "`fairgreen clusters` lists them.");
}

export function labelInForce({ labelled }: Standing): ClusterLabel | null {
  return labelled && !labelled.hasLapsed ? labelled.label : null;
}

export async function saveLabel(store: Store, cluster: Standing, label: ClusterLabel, actor: string): Promise<void> {
  const call = { cluster_id: cluster.id, label, actor, at: now(), run_id: cluster.lastRunId };
  await upsertRow(store, "cluster_labels", ["cluster_id"], call);
}

/** The cluster of each failure of a run. */
export function failuresOfRun(store: Store, runId: string): Promise<{ suite: string; id: string; cluster: string }[]> {
  return rowsIn(store, "test_results", { run_id: runId })
    .select(["suite", "test_id as id", sql<string>`cluster_id`.as("cluster")])
    .where("cluster_id", "is not", null)
    .execute();
}
