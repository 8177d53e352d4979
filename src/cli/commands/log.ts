import { stringify } from "csv-stringify/sync";
import { firstLine, indent, plural } from "../../base/text.ts";
import { formatSpend, toMicroUsd, toUsd } from "../../budget/money.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { listAudit } from "../../store/audit.ts";
import type { PageRequest } from "../../store/paging.ts";
import type { AiLogEntry } from "../../store/shapes.ts";
import { type AiLogFilter, readAiLog } from "../../store/spending/log.ts";
import { summarizeFailures } from "../../store/triage/attempts.ts";
import type { CommandOutcome } from "../outcome.ts";
import { listing, localTime, paint, table } from "../terminal.ts";

const CSV_COLUMNS = [
  "at",
  "kind",
  "session",
  "subject",
  "model",
  "calls",
  "inputTokens",
  "cachedTokens",
  "outputTokens",
  "usd",
  "reason",
  "lane",
];

export async function auditCommand(from: Invocation, { limit }: PageRequest): Promise<CommandOutcome> {
  const entries = await listAudit(await storeOf(from), limit);
  const rows = entries.map(({ at, actor, action, subject, reason }) => [
    localTime(at),
    actor,
    action,
    subject,
    reason ?? "",
  ]);
  return {
    json: { entries },
    text: () => listing(["WHEN", "WHO", "DID", "WHAT", "WHY"], rows, "Nothing has been decided yet."),
  };
}

function aiRow(entry: AiLogEntry): string[] {
  const { at, kind, session, model, subject, calls, inputTokens, cachedTokens, outputTokens, usd, reason } = entry;
  const start = [localTime(at), shortId(session), model];
  if (kind === "refusal") return [...start, "", "", "", "", "refused", `${subject}: ${firstLine(reason ?? "")}`];
  return [
    ...start,
    ...[calls, inputTokens, cachedTokens, outputTokens].map(String),
    `${formatSpend(usd, entry.spendUnknown)}${entry.isEstimate ? " (estimate)" : ""}`,
    subject,
  ];
}

export async function aiCommand(
  from: Invocation,
  { csv, refusals, ...filter }: AiLogFilter & { csv?: boolean; refusals?: boolean },
): Promise<CommandOutcome> {
  const entries = await readAiLog(await storeOf(from), { ...filter, refusalsOnly: refusals });
  const spentUsd = toUsd(entries.reduce((sum, { usd }) => sum + toMicroUsd(usd), 0));
  const text = (): string => {
    // A spreadsheet would run a cell that starts with =, +, - or @.
    if (csv) return stringify(entries, { header: true, columns: CSV_COLUMNS, escape_formulas: true, eof: false });
    if (entries.length === 0) return "Nothing was spent or refused.";
    const heading = ["WHEN", "SESSION", "BY", "CALLS", "IN", "CACHED", "OUT", "COST", "ISSUE"];
    const isUnknown = entries.some(({ spendUnknown }) => spendUnknown);
    return [...table([heading, ...entries.map(aiRow)]), `These rows cost ${formatSpend(spentUsd, isUnknown)}.`].join(
      "\n",
    );
  };
  return { json: { entries, spentUsd }, text };
}

export async function failuresCommand(from: Invocation, { limit }: PageRequest): Promise<CommandOutcome> {
  const summary = await summarizeFailures(await storeOf(from), limit);
  const { attempts, labels, failures } = summary;
  const found = labels.filter(({ count }) => count > 0);
  const failed = found.reduce((sum, { count }) => sum + count, 0);
  const latest = failures.map(({ at, agent, subject, label, evidence }) => {
    return `${localTime(at)}  ${paint("cyan", label)}  ${agent}: ${subject}\n${indent(evidence, 4)}`;
  });
  const parts = [
    `${failed} of ${plural(attempts, "attempt")} failed.`,
    table(found.map(({ label, count, lever }) => [label, String(count), lever])).join("\n"),
    latest.join("\n"),
  ];
  return { json: summary, text: () => parts.filter(Boolean).join("\n\n") };
}
