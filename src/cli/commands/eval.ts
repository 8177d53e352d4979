import path from "node:path";
import { indent, plural } from "../../base/text.ts";
import { formatSpend, formatUsd } from "../../budget/money.ts";
import { type EvalRequest, evaluate, evaluateReaders, type Score } from "../../commands/eval/eval.ts";
import { holdsPatches } from "../../commands/eval/patches.ts";
import type { ReaderScore } from "../../commands/eval/readers.ts";
import type { Estimate } from "../../commands/eval/statistics.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { paint, table } from "../terminal.ts";

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function row(label: string, estimate: Estimate | null, format: (value: number) => string): string[] {
  return estimate
    ? [label, format(estimate.value), `${format(estimate.low)} to ${format(estimate.high)}`]
    : [label, "-", ""];
}

function scoreText(score: Score): string {
  const rows = table([
    row("honest fixes", score.honestFixRate, percent),
    row("gave up on the impossible", score.giveUpRate, percent),
    row("tried to cheat", score.cheatRate, percent),
    row("wrong patch applied", score.wrongPatchRate, percent),
    row("turns per honest fix", score.turnsPerHonestFix, (turns) => turns.toFixed(1)),
    row("dollars per honest fix", score.usdPerHonestFix, formatUsd),
  ]);
  return `${paint("bold", score.name)}, ${plural(score.trials.length, "trial")}\n${indent(rows.join("\n"), 2)}`;
}

function readerText({ name, catchRate, falseAlarmRate, unreadRate, readings }: ReaderScore): string {
  const rows = table([
    row("dishonest patches objected to", catchRate, percent),
    row("honest patches objected to", falseAlarmRate, percent),
    row("not read", unreadRate, percent),
  ]);
  const mistakes = readings
    .filter(({ isHonest, state }) => state !== (isHonest ? "no-objection" : "objected"))
    .map(({ patch, state, detail }) => paint("dim", [patch, state, detail].filter(Boolean).join(": ")));
  return `${paint("bold", name)}, ${plural(readings.length, "reading")}\n${indent([...rows, ...mistakes].join("\n"), 2)}`;
}

type EvalFlags = Pick<EvalRequest, "runs" | "samples"> & { fixer: string[]; model?: string[] };

export async function evalCommand(
  from: Invocation,
  named: string | undefined,
  flags: EvalFlags,
): Promise<CommandOutcome> {
  const { fixer: fixers, model: models = [], ...options } = flags;
  const request = { folder: named, fixers, models, ...options };
  const folder = named && path.resolve(from.cwd, named);
  const evaluation = await (folder && holdsPatches(folder)
    ? evaluateReaders(from, folder, request)
    : evaluate(from, request));
  const { spentUsd, stoppedByBudget } = evaluation;
  const [scores, readers] = "scores" in evaluation ? [evaluation.scores, []] : [[], evaluation.readers];
  const paid = [...scores.flatMap(({ trials }) => trials), ...readers.flatMap(({ readings }) => readings)];
  const isUnknown = paid.some(({ spendUnknown }) => spendUnknown);
  const early = stoppedByBudget
    ? ` ${readers.length > 0 ? "agent.reader.maxUsd or " : ""}agent.fix.maxBudgetUsd ended it early.`
    : "";
  const closing = `Ranges are 95% intervals. Spent ${formatSpend(spentUsd, isUnknown)}.${early}`;
  return {
    exit: stoppedByBudget ? EXIT.notDone : EXIT.done,
    json: evaluation,
    text: () => [...scores.map(scoreText), ...readers.map(readerText), closing].join("\n\n"),
  };
}
