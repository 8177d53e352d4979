import { sessionUnlessRun } from "../../fix/lifecycle/sessions.ts";
import { sessionText } from "../../fix/session-text.ts";
import { listRuns, loadRun, runFolder } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openRecords, storeOf } from "../../runs/records.ts";
import { jsonReport } from "../../runs/reports/json.ts";
import { junitReport } from "../../runs/reports/junit.ts";
import { markdownReport } from "../../runs/reports/markdown.ts";
import { textReport } from "../../runs/reports/text.ts";
import { describeCounts } from "../../runs/reports/wording.ts";
import { shortId } from "../../runs/run-record.ts";
import type { PageRequest } from "../../store/paging.ts";
import { wantsJson } from "../execute.ts";
import type { CommandOutcome, LongOutcome } from "../outcome.ts";
import { listing, localTime, paint } from "../terminal.ts";

export async function runsCommand(from: Invocation, { limit }: PageRequest): Promise<CommandOutcome> {
  const runs = await listRuns(await storeOf(from), limit);
  const rows = runs.map(({ id, startedAt, verdict, tests, source, branch, onOffer, partial }) => {
    const code = [branch, onOffer && "(if merged)", partial && "(partial)"].filter(Boolean).join(" ");
    return [shortId(id), localTime(startedAt), verdict, describeCounts(tests), source, code];
  });
  return {
    json: { runs },
    text: () =>
      listing(["RUN", "STARTED", "VERDICT", "TESTS", "BY", "BRANCH"], rows, "No runs yet. `fairgreen run` makes one."),
  };
}

type Format = "text" | "json" | "junit" | "markdown";

export async function reportCommand(
  { cwd }: Invocation,
  id: string,
  format: Format,
): Promise<CommandOutcome | LongOutcome> {
  const { repo, store } = await openRecords(cwd);
  const named = await sessionUnlessRun(store, id);
  const session = named?.record;
  if (named && !session) {
    const text = `Session ${shortId(named.id)} has not begun. \`fairgreen jobs\` shows what it waits for.`;
    return { json: { id: named.id, state: "queued", spentUsd: 0, issues: [] }, text: () => text };
  }
  if (session && (format === "text" || format === "json")) {
    return {
      json: session,
      text: () => (format === "json" ? JSON.stringify(session, null, 2) : sessionText(session, paint)),
    };
  }
  const run = await loadRun(store, session?.finalRun ?? id);
  const { record } = run;
  const folder = runFolder(repo, record.id);
  if (wantsJson || format === "json") return { pieces: jsonReport(run, folder) };
  if (format === "junit") return { pieces: junitReport(run) };
  const text = (): string => `${textReport(record, { paint, whole: true })}\n${paint("dim", `Evidence: ${folder}`)}`;
  return { json: record, text: format === "text" ? text : () => markdownReport(record) };
}
