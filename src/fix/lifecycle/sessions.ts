import { Refusal } from "../../base/refusal.ts";
import { toUsd } from "../../budget/money.ts";
import { shortId } from "../../runs/run-record.ts";
import { appendAudit } from "../../store/audit.ts";
import { hasOpenJob } from "../../store/jobs.ts";
import { isLeaseHeld } from "../../store/lease.ts";
import { type Page, type PageRequest, pageOf } from "../../store/paging.ts";
import { listRunRows } from "../../store/runs.ts";
import type { JobRow } from "../../store/schema/jobs.ts";
import type { SessionRow } from "../../store/schema/records.ts";
import { readEvents, readWatch, writeWatch } from "../../store/session-watch.ts";
import {
  ambiguousSession,
  countRestarts,
  findSessionRow,
  listSessionRows,
  listUnbegunSessions,
  queuedSession,
  sessionRecordBlob,
} from "../../store/sessions.ts";
import { hasEstimates } from "../../store/spending/calls.ts";
import type { Store } from "../../store/store.ts";
import type { SessionEvent, SessionRecord } from "../session-record.ts";
import { readRecord } from "../stored-record.ts";

interface SessionView extends SessionRecord {
  /** Charges, plus the reservations of calls in flight. */
  committedUsd: number;
  /** Who asked it to stop. */
  stopRequestedBy: string | null;
  /** How often its work was cut off and begun again. */
  restarts: number;
  /** A call counts at the most that it could cost. */
  isEstimate: boolean;
}

export interface SessionSummary extends Omit<SessionView, "issues" | "folder" | "version" | "state" | "verdict"> {
  /** `queued` and `parked`: its tests have not been run yet. Its runs are then the one that it was asked to fix, or empty. */
  state: SessionRecord["state"] | "queued" | "parked";
  verdict: SessionRecord["verdict"] | null;
  issues: { total: number; fixed: number };
  /** Of the first issue that it fixed, or else of its first. */
  title: string | null;
  /** Where its fixes went. */
  deliveries: { title: string; branch: string; url: string | null }[];
}

type StoredEvent = SessionEvent & { position: number; at: string };

/** A session that was killed could not say so itself. */
async function recordOf(store: Store, row: SessionRow): Promise<SessionRecord> {
  const record = await readRecord(store, row.record ?? "");
  return record.state === "running" && (await wasKilled(store, row, record))
    ? { ...record, state: "interrupted" }
    : record;
}

async function wasKilled(store: Store, row: SessionRow, { queued }: SessionRecord): Promise<boolean> {
  if (queued) {
    // Its record is read again last, since the job that was open a moment ago may have ended it.
    return (
      !(await hasOpenJob(store, { session_id: row.id })) && (await sessionRecordBlob(store, row.id)) === row.record
    );
  }
  const aliveUntil = (await readWatch(store, row.id))?.alive_until;
  return Boolean(aliveUntil && !isLeaseHeld(row.id, aliveUntil));
}

async function viewOf(store: Store, row: SessionRow): Promise<SessionView> {
  const [record, watch] = await Promise.all([recordOf(store, row), readWatch(store, row.id)]);
  return {
    ...record,
    committedUsd: toUsd(Number(row.committed_micro_usd)),
    stopRequestedBy: watch?.stopped_by ?? null,
    isEstimate: await hasEstimates(store, row.id),
    restarts: record.queued ? await countRestarts(store, row.id) : 0,
  };
}

export async function summarizeSession(store: Store, row: SessionRow): Promise<SessionSummary> {
  const { issues, folder: _, version: __, ...rest } = await viewOf(store, row);
  return {
    ...rest,
    title: (issues.find(({ outcome }) => outcome === "fixed") ?? issues[0])?.title ?? null,
    issues: { total: issues.length, fixed: issues.filter(({ outcome }) => outcome === "fixed").length },
    deliveries: issues.flatMap(({ title, delivery }) => (delivery ? [{ title, ...delivery }] : [])),
  };
}

function summaryOfJob({ id, state, title, created_at, run_id, requested_by, schedule }: JobRow): SessionSummary {
  return {
    id,
    title,
    state: state === "parked" ? "parked" : "queued",
    startedAt: created_at,
    run: run_id ?? "",
    finalRun: run_id ?? "",
    verdict: null,
    isEstimate: false,
    spentUsd: 0,
    budgetUsd: 0,
    committedUsd: 0,
    restarts: 0,
    stoppedBy: null,
    stopRequestedBy: null,
    issues: { total: 0, fixed: 0 },
    deliveries: [],
    queued: { requestedBy: requested_by, schedule, base: null, branch: null },
  };
}

/** `run` narrows the list to the sessions that began with that run, or were asked to fix it. */
export async function listSessions(
  store: Store,
  request: PageRequest & { run?: string },
): Promise<Page<SessionSummary>> {
  // Jobs first: one that ends between the two reads is then in both, and never in neither.
  const jobs = await listUnbegunSessions(store, request);
  const rows = [...new Map([...jobs, ...(await listSessionRows(store, request))].map((row) => [row.id, row])).values()];
  const newestFirst = rows.sort((a, b) => (a.id < b.id ? 1 : -1));
  const { items, next } = pageOf(newestFirst, request.limit, ({ id }) => id);
  const summaries = items.map((row) => ("kind" in row ? summaryOfJob(row) : summarizeSession(store, row)));
  return { next, items: await Promise.all(summaries) };
}

async function findQueued(store: Store, idPart: string): Promise<string> {
  const id = await queuedSession(store, idPart);
  if (id) return id;
  throw new Refusal("SESSION_NOT_FOUND", {
    problem: `There is no fix session "${idPart}".`,
    remedy: "`fairgreen sessions` lists them.",
  });
}

/** For a command that takes a run or a session. Null if the id is no session's; `record` is null while one is queued. */
export async function sessionUnlessRun(
  store: Store,
  idPart: string,
): Promise<{ id: string; record: SessionRecord | null } | null> {
  const row = await findSessionRow(store, idPart);
  const id = row?.id ?? (await queuedSession(store, idPart));
  if (!id) return null;
  if ((await listRunRows(store, 1, idPart)).length > 0) throw ambiguousSession(idPart);
  return { id, record: row ? await recordOf(store, row) : null };
}

export async function showSession(store: Store, id: string): Promise<SessionView> {
  const row = await findSessionRow(store, id);
  if (row) return viewOf(store, row);
  throw new Refusal("SESSION_QUEUED", {
    problem: `Session ${shortId(await findQueued(store, id))} has not begun.`,
    remedy: "`fairgreen jobs` shows what it waits for.",
  });
}

/** Oldest first. `after` is the position of the last event that the reader has. */
export async function readSessionEvents(
  store: Store,
  id: string,
  { after = 0, limit }: { after?: number; limit: number },
): Promise<StoredEvent[]> {
  const whole = (await findSessionRow(store, id))?.id ?? (await findQueued(store, id));
  const rows = await readEvents(store, whole, { after, limit });
  return rows.map(({ position, event }) => ({ ...JSON.parse(event), position }));
}

/** The session stops within seconds, on whichever machines it runs. What it has fixed is kept. */
export async function stopSession(store: Store, id: string, by: string): Promise<{ id: string }> {
  const row = await findSessionRow(store, id);
  if (row && (await viewOf(store, row)).state !== "running") {
    throw new Refusal("SESSION_STATE", {
      problem: `Session ${shortId(row.id)} has ended.`,
      remedy: "There is nothing to stop.",
    });
  }
  const whole = row?.id ?? (await findQueued(store, id));
  await writeWatch(store, whole, { stopped_by: by });
  await appendAudit(store, { actor: by, action: "stop session", subject: whole, reason: null });
  return { id: whole };
}
