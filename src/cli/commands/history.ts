import { queuedSession } from "../../app/fix/sessions.ts";
import type { Invocation } from "../../app/invocation.ts";
import { jsonReport } from "../../app/reports/json.ts";
import { junitReport } from "../../app/reports/junit.ts";
import { markdownReport } from "../../app/reports/markdown.ts";
import { sessionText } from "../../app/reports/session-text.ts";
import { textReport } from "../../app/reports/text.ts";
import { describeCounts } from "../../app/reports/wording.ts";
import { listRuns, loadRun, loadSession, runFolder } from "../../app/runs/history.ts";
import { shortId } from "../../app/runs/run-record.ts";
import { plural } from "../../base/text.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { loadDriver, openStore, type Store } from "../../store/store.ts";
import { wantsJson } from "../execute.ts";
import type { LongOutcome, Outcome } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

/** The database's driver loads while git answers. */
async function openRecords(cwd: string): Promise<{ repo: Repo; store: Store }> {
  const [repo] = await Promise.all([openRepo(cwd), loadDriver()]);
  return { repo, store: await openStore(repo) };
}

export async function storeOf({ cwd }: Invocation): Promise<Store> {
  return (await openRecords(cwd)).store;
}

export async function runsCommand(from: Invocation, limit: number): Promise<Outcome> {
  const runs = await listRuns(await storeOf(from), limit);
  const rows = runs.map(({ id, startedAt, verdict, tests, source, branch, onOffer }) => {
    const code = [branch, onOffer && "(if merged)"].filter(Boolean).join(" ");
    return [shortId(id), localTime(startedAt), verdict, describeCounts(tests), source, code];
  });
  const text = table([["RUN", "STARTED", "VERDICT", "TESTS", "BY", "BRANCH"], ...rows]).join("\n");
  return { json: { runs }, text: () => (runs.length > 0 ? text : "No runs yet. `fairgreen run` makes one.") };
}

type Format = "text" | "json" | "junit" | "markdown";

export async function reportCommand({ cwd }: Invocation, id: string, format: Format): Promise<Outcome | LongOutcome> {
  const { repo, store } = await openRecords(cwd);
  const session = await loadSession(store, id);
  if (session && (format === "text" || format === "json")) {
    return {
      json: session,
      text: () => (format === "json" ? JSON.stringify(session, null, 2) : sessionText(session, paint)),
    };
  }
  const queued = !session && (await queuedSession(store, id));
  if (queued) {
    const text = `Session ${shortId(queued)} has not begun. \`fairgreen jobs\` shows what it waits for.`;
    return { json: { id: queued, state: "queued", spentUsd: 0, issues: [] }, text: () => text };
  }
  const run = await loadRun(store, session?.finalRun ?? id);
  const { record } = run;
  const folder = runFolder(repo, record.id);
  if (wantsJson || format === "json") return { pieces: jsonReport(run, folder) };
  if (format === "junit") return { pieces: junitReport(run) };
  const text = (): string => `${textReport(record, { paint, whole: true })}\n${paint("dim", `Evidence: ${folder}`)}`;
  return { json: record, text: format === "text" ? text : () => markdownReport(record) };
}

export async function acceptCommand(from: Invocation, id: string, reason: string | undefined): Promise<Outcome> {
  const { acceptRun } = await import("../../app/runs/accept.ts");
  const { asReviewer } = await import("../../app/members/access.ts");
  const { id: run, patchDigest, findings } = await acceptRun(await asReviewer(from), id, reason);
  return {
    json: { run, patchDigest, findings },
    text: () =>
      `Accepted ${plural(findings.length, "finding")} of run ${shortId(run)}. Any further change to the source is judged anew.`,
  };
}
