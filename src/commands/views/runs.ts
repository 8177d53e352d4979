import type { Readable } from "node:stream";
import { Refusal } from "../../base/refusal.ts";
import { recentDays } from "../../base/time.ts";
import { listSessions, type SessionSummary } from "../../fix/lifecycle/sessions.ts";
import type { Verdict } from "../../judge/judgement.ts";
import { findAcceptance } from "../../runs/accept.ts";
import { findEvidence, loadRun, summaryOf } from "../../runs/history.ts";
import { groundsOf } from "../../runs/reports/wording.ts";
import type { PastResult, RunDetail, RunSummary, Test, TestHealth, VerdictDay } from "../../runs/shapes.ts";
import { type Page, type PageRequest, pageOf, readPage } from "../../store/paging.ts";
import { readHistory, type TestRef } from "../../store/results.ts";
import { countVerdicts, listRunSummaries } from "../../store/runs.ts";
import type { Store } from "../../store/store.ts";
import { fixWaits } from "./unmerged.ts";

const LISTED_SESSIONS = 50;

export async function pageOfRuns(
  store: Store,
  request: PageRequest & { verdict?: Verdict; branch?: string },
): Promise<Page<RunSummary>> {
  return readPage(request, async (wanted) => (await listRunSummaries(store, wanted)).map(summaryOf));
}

export async function verdictsByDay(store: Store, count: number): Promise<VerdictDay[]> {
  const days = recentDays(count).map((day) => ({ day, green: 0, red: 0, breach: 0, suspect: 0, inconclusive: 0 }));
  const rows = await countVerdicts(store, days[0]?.day ?? "");
  for (const row of rows) {
    const counts = days.find(({ day }) => day === row.day);
    if (counts) counts[row.verdict as Verdict] = Number(row.runs);
  }
  return days;
}

/** The session that works on a run now, or whose fix waits to be taken. */
async function openAmong(store: Store, sessions: SessionSummary[]): Promise<string | null> {
  for (const session of sessions)
    if (session.state === "queued" || session.state === "running" || (await fixWaits(store, session)))
      return session.id;
  return null;
}

export async function showRun(store: Store, id: string): Promise<RunDetail> {
  const { record, evidence } = await loadRun(store, id);
  const sessions = (await listSessions(store, { run: record.id, limit: LISTED_SESSIONS })).items;
  const accepted = record.patchDigest === null ? null : await findAcceptance(store, record.patchDigest);
  return {
    ...record,
    files: Object.keys(evidence),
    accepted,
    grounds: groundsOf(record),
    sessions: sessions.map(({ id }) => id),
    openSession: await openAmong(store, sessions),
  };
}

interface TestFilter {
  limit: number;
  cursor?: string;
  status?: Test["status"] | "flaky";
  /** A part of the test's file or name, in any case. */
  search?: string;
}

/** In the order in which they ran. The cursor is a position in that order. */
export async function pageOfTests(store: Store, id: string, filter: TestFilter): Promise<Page<Test>> {
  const { status, limit } = filter;
  const [start, search] = [Number(filter.cursor ?? 0), (filter.search ?? "").toLowerCase()];
  const items: Test[] = [];
  let position = -1;
  for await (const test of (await loadRun(store, id)).readTests()) {
    if (++position < start || (status && !(status === "flaky" ? test.flaky : test.status === status))) continue;
    if (!`${test.file ?? ""} ${test.name}`.toLowerCase().includes(search)) continue;
    if (items.length === limit) return { items, next: String(position) };
    items.push(test);
  }
  return { items, next: null };
}

/** The name is looked up in the run's own list of files. It is never a path. */
export async function openRunFile(store: Store, id: string, name: string): Promise<Readable> {
  const evidence = await findEvidence(store, id);
  if (Object.hasOwn(evidence, name)) return store.blobs.open(evidence[name] ?? "");
  throw new Refusal("FILE_NOT_FOUND", { problem: "That run has no such file.", remedy: "The run lists its `files`." });
}

const HEALTH_WINDOW = 100;

export async function pageOfResults(store: Store, test: TestRef, page: PageRequest): Promise<Page<PastResult>> {
  const results = (await readHistory(store, test, { ...page, limit: page.limit + 1 })).map((row) => ({
    run: row.run_id,
    startedAt: row.started_at,
    branch: row.branch,
    commit: row.head_commit,
    status: row.status as PastResult["status"],
    durationMs: row.duration_ms,
    flaky: row.flaky === 1,
    cluster: row.cluster_id,
    onOffer: row.on_offer === 1,
  }));
  return pageOf(results, page.limit, ({ run }) => run);
}

/** A failure that a change cured is no flake: only one on code that also passed is. */
export async function testHealth(store: Store, test: TestRef): Promise<TestHealth> {
  const latest = await readHistory(store, test, { limit: HEALTH_WINDOW });
  // `code` names what was tested: the tree, or for an import the commit.
  const ran = latest.flatMap((row) => (row.status === "skipped" ? [] : { ...row, code: row.tree ?? row.head_commit }));
  const passedOn = new Set(ran.filter(({ status }) => status === "passed").map(({ code }) => code));
  const failures = ran.filter(({ status }) => status === "failed");
  const retried = ran.filter(({ flaky }) => flaky === 1);
  const flakes = retried.length + failures.filter(({ code }) => code !== null && passedOn.has(code)).length;
  return { runs: ran.length, failed: failures.length, flakes, flakeRate: flakes && flakes / ran.length };
}
