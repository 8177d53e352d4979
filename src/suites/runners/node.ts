import { pathToFileURL } from "node:url";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter, Selection } from "../adapter.ts";
import {
  escapeRegExp,
  namedTestFiles,
  type OptionSyntax,
  PACKAGE_MANAGER_STEERING,
  pathsToRun,
  SCRIPT_EXTENSIONS,
  splitArguments,
  underFolder,
  withoutOptions,
} from "../arguments.ts";
import { planWithEvents } from "../event-log.ts";
import { launchArgv, nodeProgram } from "../programs.ts";

export const NODE_SYNTAX: OptionSyntax = {
  takesValue:
    /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file(-if-exists)?|disable-warning|tsconfig|unhandled-rejections|experimental-(config-file|default-type|test-isolation)|test-(reporter(-destination)?|(name|skip)-pattern|concurrency|timeout|shard|isolation|global-setup|rerun-failures|coverage-\w+)))$/,
};

const REPLACED = /^--(test|watch|test-reporter(-destination)?|test-update-snapshots|test-rerun-failures)$/;

const DEFAULT_NAMES = ["**/test/**/*", "**/test", "**/test-*", "**/*[._-]test"];

/** Node's versions differ on whether a subtest needs its parents to match, so every title is let through. */
function namePatterns(selection: Selection | null): string[] {
  const titles = new Set(selection?.tests?.flatMap(({ name }) => name.split(" > ")));
  const literal = (title: string): string => `(^| > )${escapeRegExp(title).replaceAll("\n", "\\n")}($| > )`;
  return [...titles].map((title) => `--test-name-pattern=${literal(title)}`);
}

export const nodeAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, "node.config.json"],

  testFiles({ cwd, args }) {
    const named = namedTestFiles(splitArguments(args, NODE_SYNTAX).paths, SCRIPT_EXTENSIONS);
    return underFolder(cwd, [...DEFAULT_NAMES.map((name) => `${name}.${SCRIPT_EXTENSIONS}`), ...named]);
  },

  async plan(request) {
    const { suite, room, selection, bail } = request;
    const { options, paths } = splitArguments(suite.args, NODE_SYNTAX);
    const args = [
      `--require=${runtimeFile("node-preload.cjs")}`,
      ...withoutOptions(options, REPLACED),
      "--test",
      "--test-reporter=spec",
      "--test-reporter-destination=stdout",
      `--test-reporter=${pathToFileURL(runtimeFile("node-reporter.mjs")).href}`,
      "--test-reporter-destination=stderr",
      ...namePatterns(selection),
      ...pathsToRun(request, paths),
    ];
    const argv = launchArgv(suite, [nodeProgram(room)], args);
    return planWithEvents(request, argv, { FAIRGREEN_BAIL: bail ? "1" : undefined });
  },
};
