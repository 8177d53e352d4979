import fs from "node:fs";
import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter } from "../adapter.ts";
import {
  fullNameOption,
  type OptionSyntax,
  PACKAGE_MANAGER_STEERING,
  pathsToRun,
  relatedPaths,
  replacedByFullName,
  SCRIPT_EXTENSIONS,
  splitArguments,
  testFilesAmongFilters,
  underFolder,
  withoutOptions,
} from "../arguments.ts";
import { planPackage } from "../packages.ts";

const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[crt]|--(config|root|dir|project|workspace|reporter|outputFile(\.\w+)?|environment|mode|pool|shard|exclude|retry|bail|testNamePattern|configLoader|(test|hook|teardown)-?[tT]imeout|m(ax|in)-?([wW]orkers|Concurrency)|(browser|sequence|poolOptions)\.[\w.]+|coverage\.(provider|reporter|include|exclude|reportsDirectory)))$/,
};

const UNWANTED =
  /^(-[uw]|--(run|passWithNoTests|watch|ui|open|update|reporter|outputFile.*|coverage.*|bail|changed|cache|no-cache))$/;

const isSubcommand = (word: string): boolean => ["run", "watch", "dev"].includes(word);

/** Unless a reporter lies in a `node_modules`, Vitest 3 has Vite read it, which refuses files outside the project. */
function placeReporter(folder: string): string {
  const file = path.join(folder, "node_modules", "fairgreen-reporter.mjs");
  fs.cpSync(runtimeFile("vitest-reporter.mjs"), file);
  // The reporter looks for it beside itself.
  fs.cpSync(runtimeFile("fresh-type-cache.cjs"), path.join(path.dirname(file), "fresh-type-cache.cjs"));
  return file;
}

export const vitestAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, "vite{,st}.config.*", "vitest.*.config.*", "vitest.{workspace,projects}.*"],

  testFiles({ cwd, args }) {
    const named = testFilesAmongFilters(args, SYNTAX);
    return underFolder(cwd, [`**/*.{test,spec}.${SCRIPT_EXTENSIONS}`, ...named]);
  },

  async plan(request) {
    const { suite, selection, bail, updateSnapshots } = request;
    const { options, paths } = splitArguments(suite.args, SYNTAX);
    const filters = paths.filter((word) => !isSubcommand(word));
    const related = relatedPaths(request, filters);
    return planPackage(
      request,
      ["vitest"],
      [
        ...(related ? ["related", ...related] : pathsToRun(request, filters)),
        ...withoutOptions(options, UNWANTED, ...replacedByFullName(selection)),
        ...(updateSnapshots ? ["--update"] : []),
        "--run",
        "--passWithNoTests",
        "--no-cache",
        "--coverage.enabled=false",
        `--bail=${bail ? 1 : 0}`,
        "--reporter=default",
        `--reporter=${placeReporter(request.folder)}`,
        ...fullNameOption(selection),
      ],
    );
  },
};
