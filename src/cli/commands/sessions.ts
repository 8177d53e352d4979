import { listSome } from "../../base/lists.ts";
import { formatSpend } from "../../budget/money.ts";
import { listSessions, stopSession } from "../../fix/lifecycle/sessions.ts";
import { collectHeal } from "../../jobs/delivery/collect-heal.ts";
import { applySession } from "../../jobs/fix/apply.ts";
import { collectSession, takingText } from "../../jobs/fix/collect.ts";
import { withJobs } from "../../jobs/jobs.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { verdictLine } from "../../runs/reports/text.ts";
import { shortId } from "../../runs/run-record.ts";
import type { PageRequest } from "../../store/paging.ts";
import { type CommandOutcome, VERDICT_EXIT } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

export async function sessionsCommand(from: Invocation, { limit }: PageRequest): Promise<CommandOutcome> {
  const { items: sessions } = await listSessions(await storeOf(from), { limit });
  const rows = sessions.map(({ id, startedAt, state, issues, spentUsd, spendUnknown, isEstimate, title }) => [
    shortId(id),
    localTime(startedAt),
    state,
    state === "queued" || state === "parked" ? "" : `${issues.fixed} of ${issues.total} fixed`,
    `${formatSpend(spentUsd, spendUnknown)}${isEstimate ? " (estimate)" : ""}`,
    title ?? "",
  ]);
  return { json: { sessions }, text: () => table(rows).join("\n") || "No sessions yet. `fairgreen fix` starts one." };
}

export async function stopCommand(from: Invocation, id: string): Promise<CommandOutcome> {
  const { store, actor } = await openDecider(from);
  const json = await stopSession(store, id, actor);
  return { json, text: () => `Session ${shortId(json.id)} stops within seconds. What it has fixed is kept.` };
}

export function fetchCommand({ cwd }: Invocation, id: string): Promise<CommandOutcome> {
  return withJobs(cwd, async (jobs) => {
    const { session, results } = await collectSession(jobs, id);
    return {
      json: { id: session.id, results },
      text: () => takingText(session.id, results) || "That session fixed nothing.",
    };
  });
}

export async function applyCommand(from: Invocation, idPart: string): Promise<CommandOutcome> {
  const { store, actor } = await openDecider(from);
  const { id, files, run } = await applySession(from, store, idPart, actor);
  const done = files.length > 0 ? `Wrote ${listSome(files)}.` : "Your files hold this fix already.";
  return {
    exit: VERDICT_EXIT[run.verdict],
    json: { id, files, run: run.id, verdict: run.verdict },
    text: () => `${done}\n${verdictLine(run, paint)}`,
  };
}

export function fetchHealCommand({ cwd }: Invocation, id: string): Promise<CommandOutcome> {
  return withJobs(cwd, async (jobs) => {
    const json = await collectHeal(jobs, id);
    return { json, text: () => `The heal is on the branch ${json.branch}.` };
  });
}
