import { type SqlBool, sql } from "kysely";
import { chunksOf } from "../../base/lists.ts";
import { BATCH } from "../batches.ts";
import type { TestRef } from "../results.ts";
import type { Store } from "../store.ts";
import { listQuarantines } from "./quarantine.ts";
import type { Standing } from "./standing.ts";
import { nameOfTest, type TestName, testDigest } from "./test-name.ts";

export async function hasImports({ db, projectId }: Store): Promise<boolean> {
  const imports = db.selectFrom("runs").select("id").where("project_id", "=", projectId).where("source", "=", "import");
  return (await imports.limit(1).executeTakeFirst()) !== undefined;
}

/** The latest runs that were made here, newest first. */
export async function localRunIds({ db, projectId }: Store, limit: number): Promise<string[]> {
  const own = db.selectFrom("runs").select("id").where("project_id", "=", projectId).where("source", "<>", "import");
  return (await own.orderBy("id", "desc").limit(limit).execute()).map(({ id }) => id);
}

/** Gives a test that only a report had named the name that it has here, once that is known. */
export async function localNamer({ db, projectId }: Store): Promise<<T extends TestName>(test: T) => T> {
  const rows = await db
    .selectFrom("test_twins")
    .select(["test_key", "test"])
    .where("project_id", "=", projectId)
    .execute();
  const names = new Map(rows.map(({ test_key, test }) => [test_key, JSON.parse(test) as TestName]));
  return (test) => (names.size > 0 ? { ...test, ...names.get(testDigest(test)) } : test);
}

/** By the id of each cluster that another has taken in: that other's. */
export async function readForwards({ db, projectId }: Store): Promise<Map<string, string>> {
  const rows = await db
    .selectFrom("cluster_twins")
    .select(["id", "cluster_id"])
    .where("project_id", "=", projectId)
    .execute();
  return new Map(rows.map(({ id, cluster_id }) => [id, cluster_id]));
}

/** Each cluster's signature by its id, for these ids or signatures. */
export async function readSignatures(
  { db, projectId }: Store,
  by: "id" | "signature",
  values: string[],
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const chunk of chunksOf(values, BATCH)) {
    const own = db.selectFrom("clusters").select(["id", "signature"]).where("project_id", "=", projectId);
    for (const { id, signature } of await own.where(by, "in", chunk).execute()) found.set(id, signature);
  }
  return found;
}

export async function changeSignature({ db }: Store, id: string, signature: string): Promise<void> {
  await db.updateTable("clusters").set({ signature }).where("id", "=", id).execute();
}

/** What these runs said is then worked into the project's standing again. */
async function unsettle({ db, projectId }: Store, rows: { run_id: string }[]): Promise<void> {
  const [first] = rows.map(({ run_id }) => run_id).sort();
  if (first)
    await db
      .updateTable("runs")
      .set({ is_settled: 0 })
      .where("project_id", "=", projectId)
      .where("id", ">=", first)
      .execute();
}

/** Moves a test's history, its quarantine and its campaigns to another name. A quarantine under the new name stands. */
export async function renameTest(store: Store, from: TestRef, to: TestName): Promise<void> {
  const { db, projectId } = store;
  const old = { project_id: projectId, test_key: testDigest(from) };
  const [test, test_key] = [JSON.stringify(nameOfTest(to)), testDigest(to)];
  await db
    .insertInto("test_twins")
    .values({ ...old, test })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const results = db.updateTable("test_results").set({ suite: to.suite, test_id: to.id });
  await unsettle(
    store,
    await results
      .where(sql<SqlBool>`substr(test_id, 1, 400) = substr(${from.id}, 1, 400)`)
      .where((where) => where.and({ project_id: projectId, suite: from.suite, test_id: from.id }))
      .returning("run_id")
      .execute(),
  );
  // One that has ended, or that the hooks took back, must not come back under the new name.
  const inForce = (await listQuarantines(store)).map((quarantine) => testDigest(quarantine.test));
  if (inForce.includes(old.test_key)) {
    const loser = inForce.includes(test_key) ? old : { ...old, test_key };
    await db
      .deleteFrom("quarantines")
      .where((where) => where.and(loser))
      .execute();
    await db
      .updateTable("quarantines")
      .set({ test, test_key })
      .where((where) => where.and(old))
      .execute();
  }
  for (const row of await db
    .deleteFrom("campaign_tests")
    .where((where) => where.and(old))
    .returningAll()
    .execute())
    await db
      .insertInto("campaign_tests")
      .values({ ...row, test_key })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
}

/** The later of two people's calls stands. */
async function carryLabel({ db, projectId }: Store, from: Standing, to: string): Promise<void> {
  if (!from.labelled || from.labelled.hasLapsed) return;
  const labels = db.selectFrom("cluster_labels").selectAll().where("project_id", "=", projectId);
  const label = await labels.where("cluster_id", "=", from.id).executeTakeFirstOrThrow();
  const other = await labels.where("cluster_id", "=", to).executeTakeFirst();
  if (other && other.at > label.at) return;
  const row = { ...label, cluster_id: to };
  await db
    .insertInto("cluster_labels")
    .values(row)
    .onConflict((conflict) => conflict.columns(["project_id", "cluster_id"]).doUpdateSet(row))
    .execute();
}

/** Moves the failures of one test to another cluster, with their label. A cluster that is left empty forwards there. */
export async function moveFailures(store: Store, test: TestRef, from: Standing, to: string): Promise<void> {
  const { db, projectId } = store;
  const results = db.updateTable("test_results").set({ cluster_id: to });
  const own = { cluster_id: from.id, suite: test.suite, test_id: test.id };
  await unsettle(
    store,
    await results
      .where((where) => where.and(own))
      .returning("run_id")
      .execute(),
  );
  await carryLabel(store, from, to);
  if (
    await db.selectFrom("test_results").select("run_id").where("cluster_id", "=", from.id).limit(1).executeTakeFirst()
  )
    return;
  const old = { project_id: projectId, cluster_id: from.id };
  await db
    .updateTable("campaigns")
    .set({ cluster_id: to })
    .where((where) => where.and(old))
    .execute();
  await db
    .updateTable("cluster_twins")
    .set({ cluster_id: to })
    .where((where) => where.and(old))
    .execute();
  await db
    .insertInto("cluster_twins")
    .values({ project_id: projectId, id: from.id, cluster_id: to })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  // Its signature is given up, or the next report would bring it back beside its twin.
  await changeSignature(store, from.id, `joined ${from.id}`);
}
