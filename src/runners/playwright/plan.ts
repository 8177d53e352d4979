import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import { escapeRegExp } from "../../base/text.ts";
import { type OptionSyntax, ownWords } from "../common/arguments.ts";
import { planPackage } from "../common/packages.ts";
import { packageVersion } from "../common/versions.ts";
import type { RunRequest, Selection } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { SERVER_LOG } from "./internals.ts";
import { locatorNotesEnv } from "./locator-notes.ts";
import { runOnFreePorts } from "./ports.ts";

export const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[cgGju]|--(add-reporter|browser|config|grep(-invert)?|global-timeout|workers|last-failed-file|max-failures|only-changed|output|repeat-each|reporter|retries|shard|shuffle|test-list(-invert)?|timeout|trace|tsconfig|update-s(napshots|ource-method)|ui-(host|port)))$/,
  takesList: /^--project$/,
};

const UNWANTED =
  /^(-[ux]|--((add-)?reporter|debug|headed|last-failed.*|list|max-failures|only-changed|output|pass-with-no-tests|ui.*|update-s.*|forbid-only))$/;

/** Playwright takes its arguments as patterns for absolute paths. */
function pathPattern({ suite, room }: RunRequest, file: string): string {
  return `^${escapeRegExp(path.join(room.root, suite.cwd, file))}$`;
}

/** `--grep` sees a test's titles and tags, joined by spaces. */
function grepOption(selection: Selection | null): string[] {
  const names = selection?.tests?.map(({ name }) => escapeRegExp(name).replaceAll(" > ", "(?: @\\S+)* (?:> )?"));
  return names ? [`--grep= (?:${[...new Set(names)].join("|")})(?: @\\S+)*$`] : [];
}

export const versions: Runner["versions"] = packageVersion("playwright", "@playwright/test");

/** Before 1.50 the option takes no value, and it is our reporter that turns updates off. */
export function snapshotOptions(version: string | undefined, updates: boolean): string[] {
  if (/^1\.[1-4]?\d\./.test(version ?? "")) return updates ? ["--update-snapshots"] : [];
  return updates ? ["--update-source-method=overwrite", "--update-snapshots=changed"] : ["--update-snapshots=none"];
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, room, folder, selection, bail, updateSnapshots, env } = request;
  // A shard of a selection may hold none of it.
  const unwanted = selection ? [UNWANTED, /^--shard$/] : [UNWANTED];
  const args = [
    ...(suite.command ? [] : ["test"]),
    // Paths come first: `--project` would swallow them.
    ...(selection?.files.map((file) => pathPattern(request, file)) ?? []),
    ...ownWords(request, SYNTAX, ...unwanted).words,
    ...grepOption(selection),
    "--forbid-only",
    "--pass-with-no-tests",
    `--max-failures=${bail ? 1 : 0}`,
    ...snapshotOptions(versions({ root: room.projectRoot, suite, output: "" }).playwright, updateSnapshots),
    `--output=${path.join(folder, "results")}`,
    `--reporter=list,${runtimeFile("playwright-reporter.cjs")}`,
  ];
  const plan = planPackage(request, ["@playwright/test", "playwright"], args);
  if ("cause" in plan) return plan;
  // Nothing outlives a run, so no test can leave compiled code that would answer for the source.
  const cache = path.join(folder, "cache");
  const own = {
    PWTEST_CACHE_DIR: cache,
    PLAYWRIGHT_TRANSFORM_CACHE_DIR: cache,
    ...locatorNotesEnv(folder, { ...env, ...plan.env }),
    DEBUG: [env.DEBUG, SERVER_LOG].filter(Boolean).join(","),
  };
  return runOnFreePorts(request, { ...plan, env: { ...plan.env, ...own } });
}
