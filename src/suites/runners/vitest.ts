import fs from "node:fs";
import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter } from "../adapter.ts";
import {
  fullNameOption,
  isNamedLikeATest,
  namedTestFiles,
  PACKAGE_MANAGER_STEERING,
  pathsToRun,
  relatedPaths,
  SCRIPT_EXTENSIONS,
  splitArguments,
  underFolder,
  withoutOptions,
} from "../arguments.ts";
import { planPackage } from "../packages.ts";

const TAKES_VALUE =
  /^(-[crt]|--(config|root|dir|project|workspace|reporter|outputFile(\.\w+)?|environment|mode|pool|shard|exclude|retry|bail|testNamePattern|configLoader|(test|hook|teardown)-?[tT]imeout|m(ax|in)-?([wW]orkers|Concurrency)|(browser|sequence|poolOptions)\.[\w.]+|coverage\.(provider|reporter|include|exclude|reportsDirectory)))$/;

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
    // The arguments are filters, and may name the source whose tests are meant.
    const named = namedTestFiles(splitArguments(args, TAKES_VALUE).paths.filter(isNamedLikeATest), SCRIPT_EXTENSIONS);
    return underFolder(cwd, [`**/*.{test,spec}.${SCRIPT_EXTENSIONS}`, ...named]);
  },

  async plan(request) {
    const { suite, selection, bail, updateSnapshots } = request;
    const { options, paths } = splitArguments(suite.args, TAKES_VALUE);
    const filters = paths.filter((word) => !isSubcommand(word));
    // Vitest refuses an option that is given twice.
    const kept = options.filter(([word = ""]) => !(selection?.tests && /^(-t|--testNamePattern)(=|$)/.test(word)));
    const related = relatedPaths(request, filters);
    return planPackage(
      request,
      ["vitest"],
      [
        ...(related ? ["related", ...related] : pathsToRun(request, filters)),
        ...withoutOptions(kept, UNWANTED),
        ...(updateSnapshots ? ["--update"] : []),
        ...["--run", "--passWithNoTests", "--no-cache", "--coverage.enabled=false", `--bail=${bail ? 1 : 0}`],
        ...["--reporter=default", `--reporter=${placeReporter(request.folder)}`],
        ...fullNameOption(selection),
      ],
    );
  },
};
