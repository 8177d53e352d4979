import { collectHeal } from "../../app/delivery/collect-heal.ts";
import { listSessions, stopSession } from "../../app/fix/sessions.ts";
import type { Invocation } from "../../app/invocation.ts";
import { collectSession } from "../../app/jobs/fix/collect.ts";
import { withJobs } from "../../app/jobs/jobs.ts";
import { resultsText } from "../../app/reports/session-text.ts";
import { shortId } from "../../app/runs/run-record.ts";
import { formatSpend } from "../../budget/money.ts";
import { currentPerson } from "../../repo/repo.ts";
import type { Outcome } from "../outcome.ts";
import { localTime, table } from "../terminal.ts";

export function sessionsCommand({ cwd }: Invocation, limit: number): Promise<Outcome> {
  return withJobs(cwd, async ({ store }) => {
    const { items: sessions } = await listSessions(store, { limit });
    const rows = sessions.map(({ id, startedAt, state, issues, spentUsd, spendUnknown, title }) => [
      ...[shortId(id), localTime(startedAt), state, `${issues.fixed} of ${issues.total} fixed`],
      ...[formatSpend(spentUsd, spendUnknown), title ?? ""],
    ]);
    return { json: { sessions }, text: () => table(rows).join("\n") || "No sessions yet. `fairgreen fix` starts one." };
  });
}

export function stopCommand({ cwd, member }: Invocation, id: string): Promise<Outcome> {
  return withJobs(cwd, async ({ repo, store }) => {
    const json = await stopSession(store, id, member ?? (await currentPerson(repo)));
    return { json, text: () => `Session ${shortId(json.id)} stops within seconds. What it has fixed is kept.` };
  });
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
