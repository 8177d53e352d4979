import { acceptRun } from "../../app/accept.ts";
import { queuedSession } from "../../app/fix-sessions.ts";
import { listRuns, loadRun, loadSession, runFolder } from "../../app/history.ts";
import type { Invocation } from "../../app/invocation.ts";
import { asReviewer } from "../../app/members/access.ts";
import { jsonReport } from "../../app/reports/json.ts";
import { junitReport } from "../../app/reports/junit.ts";
import { markdownReport } from "../../app/reports/markdown.ts";
import { sessionText } from "../../app/reports/session-text.ts";
import { textReport } from "../../app/reports/text.ts";
import { describeCounts } from "../../app/reports/wording.ts";
import { shortId } from "../../app/run-record.ts";
import { plural } from "../../base/text.ts";
import { openRepo } from "../../repo/repo.ts";
import { openStore, type Store } from "../../store/store.ts";
import { wantsJson } from "../execute.ts";
import type { LongOutcome, Outcome } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

export async function storeOf({ cwd }: Invocation): Promise<Store> {
  return openStore(await openRepo(cwd));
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
  const repo = await openRepo(cwd);
  const store = await openStore(repo);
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
  const { id: run, patchDigest, findings } = await acceptRun(await asReviewer(from), id, reason);
  return {
    json: { run, patchDigest, findings },
    text: () =>
      `Accepted ${plural(findings.length, "finding")} of run ${shortId(run)}. Any further change to the source is judged anew.`,
  };
}
