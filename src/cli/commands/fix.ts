import { firstLine, indent, plural } from "../../base/text.ts";
import { formatSpend, formatUsd } from "../../budget/money.ts";
import { HOW_TO_SET_A_MODEL } from "../../config/model-schema.ts";
import { isOutside } from "../../fix/fixers.ts";
import { type FixRequest, type FixResult, fix } from "../../fix/lifecycle/fix.ts";
import { dryRun, type FixTerms } from "../../fix/lifecycle/plan.ts";
import type { SessionEvent } from "../../fix/session-record.ts";
import { sessionText } from "../../fix/session-text.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { textReport, verdictLine } from "../../runs/reports/text.ts";
import { shortId } from "../../runs/run-record.ts";
import { type CommandOutcome, EXIT, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

const MAX_LINE_LENGTH = 140;

function lineFor(event: SessionEvent, spend: string): string | null {
  switch (event.type) {
    case "started":
      return `${event.fixer}: ${event.title}`;
    case "turn":
      return `turn ${event.turn}, ${spend}: ${event.actions.map(firstLine).join("; ") || firstLine(event.said)}`;
    case "refused":
      return `refused [${event.rule}] ${firstLine(event.reason)}`;
    case "checked":
      return event.summary;
    case "note":
    case "unpriced":
      return event.text;
    case "ended":
      return `${event.fixer}: ${event.outcome}`;
    default:
      return null;
  }
}

function exitOf({ session }: FixResult): number {
  if (session.state === "interrupted") return EXIT.interrupted;
  if (session.stoppedBy) return EXIT.refused;
  const hasSkipped = session.issues.some(({ outcome }) => outcome === "skipped");
  return VERDICT_EXIT[session.verdict] || (hasSkipped ? EXIT.notDone : EXIT.done);
}

function fixText({ session, finalRun, hasModel }: FixResult): string {
  const needsModel = !session.stoppedBy && session.issues.some(({ outcome }) => outcome === "unfixed");
  const isExplained = session.issues.length > 0 && (finalRun.verdict === "green" || finalRun.verdict === "red");
  const verdict = isExplained ? verdictLine(finalRun, paint) : textReport(finalRun, { paint, whole: false });
  const howTo = needsModel ? ` ${HOW_TO_SET_A_MODEL}` : "";
  const isDone = session.issues.every(({ outcome }) => outcome === "fixed");
  const advice = hasModel || isDone ? [] : [`\nNo model is set, so only the free rules were tried.${howTo}`];
  return [sessionText(session, paint), verdict, ...advice].join("\n");
}

function printing(from: Invocation, terms: FixTerms): FixRequest {
  return {
    ...terms,
    onEvent(event, { spentUsd, budgetUsd }) {
      if (event.type === "progress") return from.progress(`#${event.issue} ${event.step}`);
      const unsettled = event.type === "turn" ? event.unsettledUsd : 0;
      const spend = formatSpend(spentUsd + (unsettled ?? 0), unsettled === null);
      const line = lineFor(event, `${spend} of ${formatUsd(budgetUsd)}`);
      if (line !== null) from.say(paint("dim", `#${event.issue} ${line}`.slice(0, MAX_LINE_LENGTH)));
    },
  };
}

function outcomeOf(result: FixResult): CommandOutcome {
  const { session, finalRun } = result;
  const json = {
    ...session,
    hasModel: result.hasModel,
    tests: finalRun.tests,
    findings: finalRun.findings,
    error: session.stoppedBy ?? undefined,
  };
  return { exit: exitOf(result), json, text: () => fixText(result) };
}

type FixFlags = FixTerms & { dryRun?: boolean; queue?: boolean; wait?: boolean };

export async function fixCommand(from: Invocation, run: string | undefined, flags: FixFlags): Promise<CommandOutcome> {
  const { dryRun: isDryRun, queue, wait = false, ...rest } = flags;
  const terms = { run, ...rest };
  if (queue) return queueCommand(from, terms, wait);
  return isDryRun ? dryRunCommand(from, terms) : outcomeOf(await fix(from, printing(from, terms)));
}

async function queueCommand(from: Invocation, terms: FixTerms, wait: boolean): Promise<CommandOutcome> {
  const { queueFix, queueFixAndWait } = await import("../../jobs/fix/queued.ts");
  if (!wait) {
    const { id, state } = await queueFix(from, terms);
    const next = `When it has ended, \`fairgreen sessions apply ${shortId(id)}\` takes its fixes into your files.`;
    return { json: { id, state }, text: () => `Queued session ${shortId(id)}. ${next}` };
  }
  const { results, ...result } = await queueFixAndWait(from, printing(from, terms));
  const { exit, json, text } = outcomeOf(result);
  const { takingText } = await import("../../jobs/fix/collect.ts");
  const [{ branch = null, patch = null } = {}] = results;
  return {
    exit,
    json: { ...json, branch, patch },
    text: () => [text(), takingText(result.session.id, results)].filter(Boolean).join("\n"),
  };
}

async function dryRunCommand(from: Invocation, terms: FixTerms): Promise<CommandOutcome> {
  const { run, issues, maxSpendUsd } = await dryRun(from, terms);
  const listed = issues.map(({ title, tests, outcome, reason }, index) => {
    const heading = `${outcome ? paint("yellow", outcome) : "to fix"}  #${index + 1} ${title}  ${paint("dim", plural(tests.length, "test"))}`;
    return reason ? `${heading}\n${indent(reason, 4)}` : heading;
  });
  const verdict = issues.length > 0 ? verdictLine(run, paint) : textReport(run, { paint, whole: false });
  const caveat = isOutside(terms.fixer) ? ", as far as the agent reports its cost in time" : "";
  const closing = `A session could spend at most ${formatUsd(maxSpendUsd)}${caveat}. Nothing was spent or changed.`;
  return {
    json: { dryRun: true, run: run.id, verdict: run.verdict, spentUsd: 0, maxSpendUsd, issues },
    text: () => [...listed, verdict, closing].join("\n"),
  };
}
