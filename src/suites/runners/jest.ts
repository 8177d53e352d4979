import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter } from "../adapter.ts";
import {
  BABEL_STEERING,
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
    /^(-[ctw]|--(config|rootDir|env|preset|filter|resolver|runner|haste|globals|transform|moduleNameMapper|maxWorkers|outputFile|shard|cacheDirectory|changedSince|prettierPath|notifyMode|workerIdleMemoryLimit|global(Setup|Teardown)|collectCoverageFrom|coverage[A-Z]\w+|test(Environment(Options)?|NamePattern|Runner|Sequencer|ResultsProcessor)))$/,
  takesList:
    /^--((select|ignore)Projects|projects|roots|reporters|coverageReporters|setupFiles(AfterEnv)?|snapshotSerializers|module(Directories|FileExtensions|Paths)|test(Match|Regex|PathPattern)|\w+Patterns)(=|$)/,
};

const UNWANTED =
  /^(-[ubo]|--(watch(All)?|updateSnapshot|(no-)?ci|passWithNoTests|reporters|json|outputFile|coverage.*|collectCoverage.*|bail|onlyChanged|changedSince|cacheDirectory|colors?))$/;

export const jestAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, "jest.config.*", "jest.*.config.*", "jest-preset.*"],

  testFiles({ cwd, args }) {
    const named = testFilesAmongFilters(args, SYNTAX);
    const defaults = ["**/__tests__/**/*", "**/*.{test,spec}", "**/{test,spec}"];
    return underFolder(cwd, [...defaults.map((name) => `${name}.${SCRIPT_EXTENSIONS}`), ...named]);
  },

  async plan(request) {
    const { suite, selection, bail, updateSnapshots } = request;
    const { options, paths } = splitArguments(suite.args, SYNTAX);
    const related = relatedPaths(request, paths);
    return planPackage(
      request,
      ["jest"],
      [
        // Paths come first: an option that takes a list would swallow them.
        ...(related ?? pathsToRun(request, paths)),
        ...withoutOptions(options, UNWANTED, ...replacedByFullName(selection)),
        ...(selection ? [related ? "--findRelatedTests" : "--runTestsByPath"] : []),
        ...(updateSnapshots ? ["--ci=false", "--updateSnapshot"] : ["--ci"]),
        "--passWithNoTests",
        "--coverage=false",
        "--watchman=false",
        `--bail=${bail ? 1 : 0}`,
        // Nothing outlives a run, so no test can leave compiled code that would answer for the source.
        `--cacheDirectory=${path.join(request.folder, "cache")}`,
        "--reporters=default",
        `--reporters=${runtimeFile("jest-reporter.cjs")}`,
        ...fullNameOption(selection),
      ],
    );
  },
};
