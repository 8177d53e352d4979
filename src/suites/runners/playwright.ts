import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter, RunRequest } from "../adapter.ts";
import {
  escapeRegExp,
  isNamedLikeATest,
  namedTestFiles,
  PACKAGE_MANAGER_STEERING,
  SCRIPT_EXTENSIONS,
  splitArguments,
  underFolder,
  withoutOptions,
} from "../arguments.ts";
import { planPackage } from "../packages.ts";

const TAKES_VALUE =
  /^(-[cgGju]|--(add-reporter|browser|config|grep(-invert)?|global-timeout|workers|last-failed-file|max-failures|only-changed|output|project|repeat-each|reporter|retries|shard|shuffle|test-list(-invert)?|timeout|trace|tsconfig|update-s(napshots|ource-method)|ui-(host|port)))$/;

const UNWANTED =
  /^(-[ux]|--((add-)?reporter|debug|headed|last-failed.*|list|max-failures|only-changed|output|pass-with-no-tests|ui.*|update-s.*|forbid-only))$/;

/** The arguments are patterns for absolute paths, and `--grep` sees a test's titles and tags joined by spaces. */
function filtersOf({ suite, room, selection }: RunRequest, paths: string[]): string[] {
  if (!selection) return paths;
  const files = selection.files.map((file) => `^${escapeRegExp(path.join(room.root, suite.cwd, file))}$`);
  const names = selection.tests?.map(({ name }) => escapeRegExp(name).replaceAll(" > ", "(?: @\\S+)* (?:> )?"));
  return names ? [...files, `--grep= (?:${[...new Set(names)].join("|")})(?: @\\S+)*$`] : files;
}

export const playwrightAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, "playwright{,-ct}.config.*", "playwright.*.config.*"],

  testFiles({ cwd, args }) {
    const named = namedTestFiles(splitArguments(args, TAKES_VALUE).paths.filter(isNamedLikeATest), SCRIPT_EXTENSIONS);
    return underFolder(cwd, [`**/*.{test,spec}.${SCRIPT_EXTENSIONS}`, ...named]);
  },

  async plan(request) {
    const { suite, folder, bail, updateSnapshots, env } = request;
    const { options, paths } = splitArguments(suite.args, TAKES_VALUE);
    const plan = planPackage(request, "@playwright/test", [
      ...(suite.command ? [] : ["test"]),
      // Filters come first: `--project` would swallow them.
      ...filtersOf(request, paths),
      ...withoutOptions(options, UNWANTED),
      ...["--pass-with-no-tests", `--max-failures=${bail ? 1 : 0}`, `--output=${path.join(folder, "results")}`],
      ...(updateSnapshots
        ? ["--update-snapshots=changed", "--update-source-method=overwrite"]
        : ["--update-snapshots=none"]),
      `--reporter=list,${runtimeFile("playwright-reporter.cjs")}`,
    ]);
    if ("cause" in plan) return plan;
    // Nothing outlives a run, so no test can leave compiled code that would answer for the source.
    const cache = path.join(folder, "cache");
    const own = { PWTEST_CACHE_DIR: cache, PLAYWRIGHT_TRANSFORM_CACHE_DIR: cache, PWDEBUG: undefined };
    return { ...plan, env: { ...plan.env, ...own, DEBUG: [env.DEBUG, "pw:webserver"].filter(Boolean).join(",") } };
  },
};
