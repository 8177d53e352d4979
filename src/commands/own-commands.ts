import fs from "node:fs";
import path from "node:path";
import { readText } from "../base/files.ts";
import { groupBy, unique } from "../base/lists.ts";
import { shellWord } from "../base/shell.ts";
import { type Suite, suiteSchema } from "../config/suite-schema.ts";
import { suitesOfSteps } from "../contract/script-steps.ts";
import { surveyOf } from "../contract/suites.ts";
import type { JudgeContext } from "../judge/context.ts";
import { isPassedOn } from "../judge/trial/policy.ts";
import { ancestors, findOnPath, shellArgv } from "../runners/common/programs.ts";
import { withPythonByHand } from "../runners/common/python-room.ts";
import { isJudgedByExitCode } from "../runners/facts.ts";
import type { SuiteRun } from "../runners/results.ts";
import { type ProcessResult, runProcess } from "../sandbox/process.ts";
import { commandByHand, passedByHand } from "../suites/by-hand.ts";

const MIN_TIMEOUT_MS = 120_000;

/** In the user's own tree, these would overwrite tests or source. */
const REWRITES_FILES =
  /(^|\s)(--(update\S*|fix|write|test-update-snapshots|snapshot-update)|-u(?! (tdd|bdd|qunit|exports)))(\s|$)/;

/** Mocha's `--ui tdd` only names a style of tests. */
const WAITS_FOR_PERSON =
  /(^|\s)--(ui(?! (tdd|bdd|qunit|exports))|ui-(host|port)\S*|watch(All)?(=true)?|inspect-brk\S*)(\s|$)|playwright test .*--(debug|headed)\b/;

const LOCKFILES = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun" };

interface CommandResult {
  passes: boolean;
  /** How many tests passed. Null where the output does not tell. */
  passed: number | null;
}

/** The project's own test command, run in the user's tree, beside the suites that stand for it. */
export interface OwnCommand extends CommandResult {
  command: string;
  cwd: string;
  suites: string[];
  inRoom: CommandResult;
  /** The runners' own summaries give one number in both places. node:test's takes in files that hold no test. */
  summariesAgree: boolean;
  /** Why there is no outcome by hand. */
  notRun: string | null;
  /** The end of what it printed. */
  output: string;
}

interface Planned {
  command: string;
  cwd: string;
  suites: Suite[];
  /** What a suite that no script starts says that it needs. */
  suiteEnv: Suite["env"];
  /** Why it must not be run. */
  harm: string | null;
}

type StartCommand = (
  own: Planned & { timeoutMs: number },
) => Promise<Pick<ProcessResult, "end" | "exitCode" | "output">>;

/** Why a command is not run to compare with. */
export function harmOf(text: string): string | null {
  if (REWRITES_FILES.test(text)) return "it would rewrite your files";
  return WAITS_FOR_PERSON.test(text) ? "it opens a window or waits for a person" : null;
}

function managerOf(root: string): string {
  const named = Object.entries(LOCKFILES).find(([file]) => fs.existsSync(path.join(root, file)))?.[1];
  return named && findOnPath(named, process.env) ? named : "npm";
}

function withoutScript(suite: Suite, root: string): Planned {
  const command = commandByHand(suite, root);
  return { command, cwd: suite.cwd, suites: [suite], suiteEnv: suite.env, harm: harmOf(command) };
}

/** As a person would, with the project's installed programs at hand. */
export function inOwnTree({ repo: { root }, signal }: JudgeContext): StartCommand {
  return ({ command, cwd, suiteEnv, timeoutMs }) => {
    const bins = ancestors(path.join(root, cwd)).map((folder) => path.join(folder, "node_modules", ".bin"));
    const PATH = [...bins, process.env.PATH].filter(Boolean).join(path.delimiter);
    const given = Object.entries(suiteEnv).filter(([name, value]) => !isPassedOn(name, value));
    const own = suiteSchema.parse({ runner: "command", command, cwd, env: Object.fromEntries(given) });
    const env = withPythonByHand({ ...own, name: "own" }, root, { ...process.env, PATH, ...own.env });
    return runProcess({ argv: shellArgv(command), cwd: path.join(root, cwd), env, timeoutMs, signal });
  };
}

async function plan({ repo, contract }: JudgeContext): Promise<Planned[]> {
  const { steps } = await surveyOf(repo, contract.tree);
  const standing = suitesOfSteps(steps, contract.suites);
  const scripted = [...groupBy(steps, ({ entry }) => JSON.stringify(entry)).values()].flatMap((own): Planned[] => {
    const { folder = ".", script = "test" } = own[0]?.entry ?? {};
    const manager = managerOf(repo.root);
    const command = script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${shellWord(script)}`;
    const text = own.flatMap((step) => {
      const { scripts = {} } = JSON.parse(readText(path.join(repo.root, step.folder, "package.json")) ?? "{}");
      return step.scripts.map((name) => scripts[name]);
    });
    return [
      {
        command,
        cwd: folder,
        suites: unique(own.flatMap((step) => standing.get(step) ?? [])),
        suiteEnv: {},
        harm: own.find(({ leftOut }) => leftOut)?.leftOut ?? harmOf(text.join("\n")),
      },
    ];
  });
  const others = contract.suites.filter((suite) => !scripted.some(({ suites }) => suites.includes(suite)));
  return [...scripted, ...others.map((suite) => withoutScript(suite, repo.root))];
}

function outcomeOf(suites: Suite[], runs: SuiteRun[]): CommandResult {
  const counted = runs.filter((run) =>
    suites.some(({ name, runner }) => name === run.suite && !isJudgedByExitCode({ runner })),
  );
  return {
    passes: runs.every(({ doubt, tests }) => !doubt && tests.every(({ status }) => status !== "failed")),
    passed:
      counted.length > 0
        ? counted.flatMap(({ tests }) => tests).filter(({ status }) => status === "passed").length
        : null,
  };
}

export async function runOwnCommands(
  context: JudgeContext,
  runs: readonly SuiteRun[],
  start: StartCommand,
): Promise<OwnCommand[]> {
  const compared: OwnCommand[] = [];
  for (const planned of await plan(context)) {
    const { command, cwd, suites, harm } = planned;
    const own = runs.filter((run) => suites.some(({ name }) => name === run.suite));
    const known = { command, cwd, suites: suites.map(({ name }) => name), inRoom: outcomeOf(suites, own) };
    const nothing = { ...known, passes: false, passed: null, summariesAgree: false, output: "" };
    if (harm) {
      compared.push({ ...nothing, notRun: harm });
      continue;
    }
    context.progress(`running ${command}`);
    const timeoutMs = MIN_TIMEOUT_MS + 5 * own.reduce((sum, { durationMs }) => sum + durationMs, 0);
    const result = await start({ ...planned, timeoutMs });
    context.signal.throwIfAborted();
    const runners = unique(suites.map(({ runner }) => runner));
    const passed = passedByHand(runners, result.output);
    compared.push({
      ...known,
      passes: result.exitCode === 0,
      passed,
      summariesAgree: passed !== null && passed === passedByHand(runners, own.map(({ output }) => output).join("\n")),
      notRun: result.end === "timeout" ? `it did not end within ${Math.round(timeoutMs / 1000)} s` : null,
      output: result.output.trim().slice(-800),
    });
  }
  return compared;
}
