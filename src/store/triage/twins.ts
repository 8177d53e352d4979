import { type SqlBool, sql } from "kysely";
import { chunksOf } from "../../base/lists.ts";
import { BATCH } from "../paging.ts";
import type { TestRef } from "../results.ts";
import { deleteRows, hasRows, insertNewRows, newestFirst, readRows, rowsIn, updateRows, upsertRow } from "../rows.ts";
import type { TestName } from "../shapes.ts";
import type { Store } from "../store.ts";
import { listQuarantines } from "./quarantine.ts";
import type { Standing } from "./standing.ts";
import { nameOfTest, testDigest } from "./test-name.ts";

export function hasImports(store: Store): Promise<boolean> {
  return hasRows(rowsIn(store, "runs", { source: "import" }));
}

/** The latest runs that were made here, newest first. */
export async function localRunIds(store: Store, limit: number): Promise<string[]> {
  const own = rowsIn(store, "runs").select("id").where("source", "<>", "import");
  return (await newestFirst(own, { limit })).map(({ id }) => id);
}

/** Gives a test that only a report had named the name that it has here, once that is known. */
export async function localNamer(store: Store): Promise<<T extends TestName>(test: T) => T> {
  const rows = await readRows(store, "test_twins");
  const names = new Map(rows.map(({ test_key, test }) => [test_key, JSON.parse(test) as TestName]));
  return (test) => (names.size > 0 ? { ...test, ...names.get(testDigest(test)) } : test);
}

/** By the id of each cluster that another has taken in: that other's. */
export async function readForwards(store: Store): Promise<Map<string, string>> {
  return new Map((await readRows(store, "cluster_twins")).map(({ id, cluster_id }) => [id, cluster_id]));
}

/** Each cluster's signature by its id, for these ids or signatures. */
export async function readSignatures(
  store: Store,
  by: "id" | "signature",
  values: string[],
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const chunk of chunksOf(values, BATCH))
    for (const { id, signature } of await readRows(store, "clusters", { [by]: chunk })) found.set(id, signature);
  return found;
}

export async function changeSignature(store: Store, id: string, signature: string): Promise<void> {
  await updateRows(store, "clusters", { id }, { signature });
}

/** What these runs said is then worked into the project's standing again. */
async function unsettle({ db, projectId }: Store, rows: { run_id: string }[]): Promise<void> {
  const [first] = rows.map(({ run_id }) => run_id).sort();
  const own = db.updateTable("runs").where("project_id", "=", projectId);
  if (first) await own.set({ is_settled: 0 }).where("id", ">=", first).execute();
}

/** Moves a test's history, its quarantine and its campaigns to another name. A quarantine under the new name stands. */
export async function renameTest(store: Store, from: TestRef, to: TestName): Promise<void> {
  const old = { test_key: testDigest(from) };
  const [test, test_key] = [JSON.stringify(nameOfTest(to)), testDigest(to)];
  await insertNewRows(store, "test_twins", [{ ...old, test }]);
  const results = store.db
    .updateTable("test_results")
    .set({ suite: to.suite, test_id: to.id })
    .where(sql<SqlBool>`substr(test_id, 1, 400) = substr(${from.id}, 1, 400)`)
    .where((where) => where.and({ project_id: store.projectId, suite: from.suite, test_id: from.id }));
  await unsettle(store, await results.returning("run_id").execute());
  // One that has ended, or that the hooks took back, must not come back under the new name.
  const inForce = (await listQuarantines(store)).map((quarantine) => testDigest(quarantine.test));
  if (inForce.includes(old.test_key)) {
    await deleteRows(store, "quarantines", inForce.includes(test_key) ? old : { test_key });
    await updateRows(store, "quarantines", old, { test, test_key });
  }
  const campaigns = store.db
    .deleteFrom("campaign_tests")
    .where((where) => where.and({ ...old, project_id: store.projectId }));
  const moved = (await campaigns.returningAll().execute()).map((row) => ({ ...row, test_key }));
  await insertNewRows(store, "campaign_tests", moved);
}

/** The later of two people's calls stands. */
async function carryLabel(store: Store, from: Standing, to: string): Promise<void> {
  if (!from.labelled || from.labelled.hasLapsed) return;
  const label = await rowsIn(store, "cluster_labels", { cluster_id: from.id }).selectAll().executeTakeFirstOrThrow();
  const [other] = await readRows(store, "cluster_labels", { cluster_id: to });
  if (other && other.at > label.at) return;
  await upsertRow(store, "cluster_labels", ["cluster_id"], { ...label, cluster_id: to });
}

/** Moves the failures of one test to another cluster, with their label. A cluster that is left empty forwards there. */
export async function moveFailures(store: Store, test: TestRef, from: Standing, to: string): Promise<void> {
  const results = store.db
    .updateTable("test_results")
    .set({ cluster_id: to })
    .where((where) => where.and({ cluster_id: from.id, suite: test.suite, test_id: test.id }));
  await unsettle(store, await results.returning("run_id").execute());
  await carryLabel(store, from, to);
  if (await hasRows(store.db.selectFrom("test_results").where("cluster_id", "=", from.id))) return;
  await updateRows(store, "campaigns", { cluster_id: from.id }, { cluster_id: to });
  await updateRows(store, "cluster_twins", { cluster_id: from.id }, { cluster_id: to });
  await insertNewRows(store, "cluster_twins", [{ id: from.id, cluster_id: to }]);
  // Its signature is given up, or the next report would bring it back beside its twin.
  await changeSignature(store, from.id, `joined ${from.id}`);
}
