import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import { createQueue } from "../../base/queue.ts";
import { escapeRegExp } from "../../base/text.ts";
import { exclusively } from "../../repo/locks.ts";
import { workspacesFolder } from "../../repo/workspace-slots.ts";
import { type OptionSyntax, ownWords } from "../common/arguments.ts";
import { planPackage } from "../common/packages.ts";
import { packageVersion } from "../common/versions.ts";
import type { Finished, RunPlan, RunRequest, Selection } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { SERVER_LOG } from "./internals.ts";
import { locatorNotesEnv } from "./locator-notes.ts";
import { SERVER_IN_THE_WAY } from "./outages.ts";

const inTurn = createQueue();

const FAILED_APART = `${SERVER_IN_THE_WAY.message} They were tried in one, and did not pass; that may be for want of a service outside it.`;

/**
 * A web server's port is known only once the config has run, and two runs that start together would both find it
 * free. So the runs of this user that share the machine's network take turns.
 */
async function runOnFreePorts(request: RunRequest, plan: RunPlan): Promise<Finished> {
  const { suite, room, signal } = request;
  const run = async (hasOwnNetwork: boolean): Promise<Finished> => {
    const result = await request.exec({ ...plan, hasOwnNetwork });
    return { result, report: await plan.read(result) };
  };
  const canHaveOwnNetwork = room.sandbox.hasOwnNetwork;
  if (canHaveOwnNetwork && !suite.network) return run(true);

  const lock = path.join(workspacesFolder(), "ports");
  const shared = await inTurn(() => exclusively(lock, () => run(false), signal));
  if (!canHaveOwnNetwork || shared.report.doubt?.message !== SERVER_IN_THE_WAY.message) return shared;

  // A developer's own server is often running. A pass apart from it is sound; a failure there is not.
  const apart = await run(true);
  if (apart.result.exitCode === 0) return apart;
  return { ...apart, report: { ...apart.report, doubt: { cause: "no-start", message: FAILED_APART } } };
}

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
  const { suite, room, folder, selection, bail, once, updateSnapshots, env } = request;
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
    ...(once ? ["--retries=0"] : []),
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
