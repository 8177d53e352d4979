import { groupBy, listSome } from "../../base/lists.ts";
import { indent, plural } from "../../base/text.ts";
import { freeze, type ThawTerms, thaw, unfreeze } from "../../commands/contract/freeze.ts";
import { type InitRequest, init } from "../../commands/contract/init.ts";
import { type ContractView, status } from "../../commands/contract/view.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { findingText } from "../../runs/reports/text.ts";
import { describeSetup } from "../../suites/setup.ts";
import type { CommandOutcome } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

const MAX_SHOWN_ARGUMENTS = 5;
const MAX_SHOWN_SUITES = 20;

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${paint("bold", title)}\n${indent(lines.join("\n"), 2)}`] : [];
}

function termsOf(view: ContractView, all: boolean): string[] {
  const groups = [...groupBy(view.frozen, ({ why }) => why)].map(([why, files]) => ({
    why,
    paths: files.map(({ path }) => path),
  }));
  if (view.regions.length > 0) groups.push({ why: "the tests inside them only", paths: view.regions });
  if (view.manifests.length > 0) groups.push({ why: "their test keys only", paths: [...view.manifests] });
  const frozen = groups.flatMap(({ why, paths }) =>
    all ? paths.map((path) => [why, path]) : [[why, listSome(paths, 4)]],
  );
  const suites = view.suites.map(({ name, runner, cwd, command, args, setup, around }) => [
    name,
    [
      `${isJudgedByExitCode({ runner }) ? `\`${command}\`` : runner} in ${cwd}`,
      args.length > 0 &&
        `with \`${args.slice(0, MAX_SHOWN_ARGUMENTS).join(" ")}${args.length > MAX_SHOWN_ARGUMENTS ? " ..." : ""}\``,
      setup && `after ${describeSetup({ cwd, setup })}`,
      around && `inside \`${around}\``,
    ]
      .filter(Boolean)
      .join(", "),
  ]);
  const shown = all ? suites : suites.slice(0, MAX_SHOWN_SUITES);
  const left = suites.length - shown.length;
  return [
    ...section("Suites", [...table(shown), ...(left > 0 ? [`and ${left} more: \`fairgreen status --all\``] : [])]),
    ...section(`Frozen: ${plural(view.frozen.length, "file")}`, table(frozen)),
    ...section("Holdouts, which no fixer sees", view.holdouts.length > 0 ? [listSome(view.holdouts)] : []),
    ...section("Pins", view.pins),
    ...section(
      "Thawed",
      view.thawed.map(({ path, until }) => `${path} until ${localTime(until)}`),
    ),
  ];
}

export async function initCommand(from: Invocation, options: InitRequest & { try: boolean }): Promise<CommandOutcome> {
  const result = await init(from.cwd, options);
  const tries = options.try && result.written && result.suites.length > 0;
  const tried = tries ? await (await import("../../commands/contract/try-suites.ts")).trySuites(from) : null;
  const found = section("Tried", tried ? (await import("./tried.ts")).triedLines(tried) : []);
  const saved = result.backup ? ` The old one is saved as ${result.backup}.` : "";
  const done = result.written
    ? `Wrote ${CONFIG_FILE}.${saved}`
    : `${CONFIG_FILE} is there already; --force writes it anew.`;
  const next = tried?.suites.some(({ problem }) => problem)
    ? "Next: `fairgreen doctor` says in full why a suite could not be judged."
    : "Next: `fairgreen run` judges the tests, and `fairgreen fix` turns red ones green.";
  const stably = [
    ...section("Carried over from Stably", result.stably?.carried ?? []),
    ...section("Not carried over", result.stably?.notCarried ?? []),
    ...section("What differs from Stably", result.stably?.differences ?? []),
  ];
  const { notRun } = tried ?? result;
  const warnings = [...section("Not run", notRun), ...section("Warnings", result.warnings)];
  return {
    json: { ...result, notRun, tried },
    text: () =>
      [
        done,
        ...termsOf(result, false),
        ...stably,
        ...section("Fixing", result.fixer ? [result.fixer.advice] : []),
        ...found,
        ...warnings,
        next,
      ].join("\n\n"),
  };
}

function originOf({ origin, sealedAt }: ContractView): string {
  if (origin === "seal" && sealedAt) return `The contract is the seal of ${localTime(sealedAt)}.`;
  return origin === "head"
    ? "The contract is HEAD."
    : "No commit holds a suite yet, so the working tree is the contract.";
}

export async function statusCommand({ cwd }: Invocation, { all }: { all: boolean }): Promise<CommandOutcome> {
  const view = await status(cwd);
  const { source, newTests, findings } = view.changes;
  const changes = [
    ...(source.length > 0 ? [`source: ${listSome(source, 6)}`] : []),
    ...(newTests.length > 0 ? [`new tests: ${listSome(newTests, 6)}`] : []),
    ...findings.map((finding) => findingText(finding, paint)),
  ];
  const differences = changes.length > 0 ? section("Changed since", changes) : ["Nothing has changed since."];
  const { standing, lines } = await (await import("./standing.ts")).describeStanding(cwd);
  const parts = [originOf(view), ...termsOf(view, all), ...differences, ...section("When the tests last ran", lines)];
  return { json: { ...view, standing }, text: () => parts.join("\n\n") };
}

export async function freezeCommand({ cwd }: Invocation, paths: string[], { pin = [] }): Promise<CommandOutcome> {
  const view = await freeze(cwd, paths, pin);
  const done = "Sealed. The working tree is the contract until `fairgreen unfreeze`.";
  return { json: view, text: () => [done, ...termsOf(view, false)].join("\n\n") };
}

export async function unfreezeCommand({ cwd }: Invocation): Promise<CommandOutcome> {
  const dropped = await unfreeze(cwd);
  return {
    json: { dropped },
    text: () => `${dropped ? "The seal is dropped" : "Nothing was sealed"}. The contract is HEAD.`,
  };
}

export async function thawCommand({ cwd }: Invocation, path: string, terms: ThawTerms): Promise<CommandOutcome> {
  const opened = await thaw(cwd, path, terms);
  return {
    json: opened,
    text: () => `${opened.path} is open until ${localTime(opened.until)}. What it holds then is the contract.`,
  };
}
