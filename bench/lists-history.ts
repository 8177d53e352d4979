// A made-up history for bench/lists.ts, written through the store's own functions where it has them.
import { v7 } from "uuid";
import { insertCampaign } from "../src/heal/campaigns.ts";
import { insertResults } from "../src/store/results.ts";
import { insertRun, noteClusters } from "../src/store/runs.ts";
import type { Store } from "../src/store/store.ts";
import { settleRuns } from "../src/store/triage/settle.ts";

const TESTS = 100;
const RUNS_A_DAY = 27;
/** Every fourth run brings a new cause, which fails two runs and gets a session, a campaign and a label. */
const CAUSE_EVERY = 4;
/** The first test also fails, always for one cause, in every tenth run. */
const FLAKE_EVERY = 10;
const CALLS = 5;

export const testId = (index: number): string => `test/part${index % 10}.test.js > handles case ${index}`;

interface Moment {
  at: string;
  newId(): string;
}

function momentOf(index: number, count: number): Moment {
  let msecs = Math.floor(Date.now() - ((count - index) * 86_400_000) / RUNS_A_DAY);
  return { at: new Date(msecs).toISOString(), newId: () => v7({ msecs: msecs++ }) };
}

function causesIn(index: number): Map<number, string> {
  const cause = Math.floor(index / CAUSE_EVERY);
  const causes = new Map<number, string>();
  if (index % CAUSE_EVERY >= 2) causes.set(1 + (cause % (TESTS - 1)), `cause ${cause}`);
  if (index % FLAKE_EVERY === 9) causes.set(0, "a flake");
  return causes;
}

async function addRun(store: Store, index: number, { at, newId }: Moment): Promise<{ run: string; cluster: string }> {
  const [id, causes] = [newId(), causesIn(index)];
  const named = [...causes.values()].map((title) => ({ title, signature: title }));
  const clusters = await noteClusters(store, id, named);
  const tests = Array.from({ length: TESTS }, (_, test) => {
    const cluster = clusters.get(causes.get(test) ?? "");
    const facts = { suite: "unit", id: testId(test), file: null, name: testId(test), durationMs: 5 };
    return { ...facts, status: cluster ? "failed" : "passed", cluster };
  });
  await insertResults(
    store,
    id,
    tests.map(({ suite, id: test_id, status, cluster = null }) => {
      return { suite, test_id, status, duration_ms: 5, flaky: 0, cluster_id: cluster };
    }),
  );
  const counts = { total: TESTS, passed: TESTS - causes.size, failed: causes.size, skipped: 0 };
  const verdict = causes.size > 0 ? "red" : index % CAUSE_EVERY === 0 ? "suspect" : "green";
  const facts = { id, verdict, source: "run", branch: "main", tree: `tree ${index}` };
  const record = {
    version: 1,
    ...facts,
    tests: counts,
    patchDigest: id,
    failures: tests.filter((test) => test.cluster),
  };
  const evidence = {
    "run.json": await store.blobs.put(JSON.stringify(record)),
    "tests.jsonl": await store.blobs.put(tests.map((test) => `${JSON.stringify(test)}\n`).join("")),
  };
  const rest = { started_at: at, duration_ms: 500, head_commit: null, evidence: JSON.stringify(evidence) };
  const place = { on_default_branch: 1, reach: JSON.stringify({ merged: [], suites: ["unit"] }) };
  const outcome = verdict === "suspect" ? verdict : "clear";
  await insertRun(store, { ...facts, ...counts, ...rest, ...place }, [
    { suite: "unit", extent: "every-test", part: null, outcome },
  ]);
  await settleRuns(store);
  return { run: id, cluster: clusters.get(named[0]?.title ?? "") ?? "" };
}

async function addWork(
  store: Store,
  { run, cluster, test }: Record<"run" | "cluster" | "test", string>,
  moment: Moment,
): Promise<void> {
  const { db, projectId: project_id } = store;
  const { at, newId } = moment;
  const row = (): { id: string; project_id: string; at: string } => ({ id: newId(), project_id, at });
  const session = newId();
  const issues = [{ title: "A cause", outcome: "fixed" }];
  const record = await store.blobs.put(
    JSON.stringify({ version: 1, id: session, state: "ended", run, startedAt: at, issues }),
  );
  const money = { cap_micro_usd: 1e6, committed_micro_usd: 5000 };
  await db
    .insertInto("fix_sessions")
    .values({ id: session, project_id, started_at: at, ended_at: at, run_id: run, record, ...money })
    .execute();
  const calls = Array.from({ length: CALLS + 1 }, (_, call) => ({
    ...row(),
    lane: "fix" as const,
    session_id: session,
    issue_id: cluster,
    subject: "A cause",
    model: "a model",
    state: call < CALLS ? ("charged" as const) : ("denied" as const),
    reserved_micro_usd: 0,
    charged_micro_usd: 1000,
    input_tokens: 900,
    cached_tokens: 0,
    output_tokens: 100,
  }));
  await db.insertInto("ledger").values(calls).execute();
  const attempt = { agent: "model", subject: "A cause", input: session, label: "unclear", evidence: "" };
  await db
    .insertInto("attempts")
    .values({ ...row(), ...attempt })
    .execute();
  await db
    .insertInto("audit")
    .values({ ...row(), actor: "bench", action: "triage", subject: cluster })
    .execute();
  const label = { project_id, cluster_id: cluster, label: "maintenance", actor: "bench", at, run_id: run };
  await db.insertInto("cluster_labels").values(label).execute();
  const campaign = { id: newId(), clusterId: cluster, state: "verified", tests: [{ suite: "unit", id: test }] };
  await insertCampaign(store, campaign as never, 1000);
  const job = { kind: "fix", title: "Fix", payload: "{}", state: "done" as const, requested_by: "bench", width: 1 };
  const times = { claims: 1, failures: 0, due_at: at, created_at: at };
  await db
    .insertInto("jobs")
    .values({ id: session, project_id, family_id: session, ...job, ...times })
    .execute();
}

export async function fillHistory(store: Store, runs: number): Promise<void> {
  for (let index = 0; index < runs; index++) {
    const moment = momentOf(index, runs);
    const made = await addRun(store, index, moment);
    if (index % CAUSE_EVERY === 2) await addWork(store, { ...made, test: testId((index >> 2) % TESTS) }, moment);
  }
}
