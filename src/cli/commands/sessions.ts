import { collectHeal } from "../../app/delivery/collect-heal.ts";
import { openDesk } from "../../app/desk.ts";
import { listSessions, stopSession } from "../../app/fix/sessions.ts";
import type { Invocation } from "../../app/invocation.ts";
import { collectSession } from "../../app/jobs/fix/collect.ts";
import { withJobs } from "../../app/jobs/jobs.ts";
import { storeOf } from "../../app/records.ts";
import { resultsText } from "../../app/reports/session-text.ts";
import { shortId } from "../../app/runs/run-record.ts";
import { formatSpend } from "../../budget/money.ts";
import type { Outcome } from "../outcome.ts";
import { localTime, table } from "../terminal.ts";

export async function sessionsCommand(from: Invocation, limit: number): Promise<Outcome> {
  const { items: sessions } = await listSessions(await storeOf(from), { limit });
  const rows = sessions.map(({ id, startedAt, state, issues, spentUsd, spendUnknown, title }) => [
    shortId(id),
    localTime(startedAt),
    state,
    `${issues.fixed} of ${issues.total} fixed`,
    formatSpend(spentUsd, spendUnknown),
    title ?? "",
  ]);
  return { json: { sessions }, text: () => table(rows).join("\n") || "No sessions yet. `fairgreen fix` starts one." };
}

export async function stopCommand(from: Invocation, id: string): Promise<Outcome> {
  const { store, actor } = await openDesk(from);
  const json = await stopSession(store, id, actor);
  return { json, text: () => `Session ${shortId(json.id)} stops within seconds. What it has fixed is kept.` };
}

export function fetchCommand({ cwd }: Invocation, id: string): Promise<Outcome> {
  return withJobs(cwd, async (jobs) => {
    const { session, results } = await collectSession(jobs, id);
    return { json: { id: session.id, results }, text: () => resultsText(results) || "That session fixed nothing." };
  });
}

export function fetchHealCommand({ cwd }: Invocation, id: string): Promise<Outcome> {
  return withJobs(cwd, async (jobs) => {
    const json = await collectHeal(jobs, id);
    return { json, text: () => `The heal is on the branch ${json.branch}.` };
  });
}
