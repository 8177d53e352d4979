import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { RunnerAdapter } from "../adapter.ts";
import {
  BABEL_STEERING,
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
  /^(-[ctw]|--(config|rootDir|roots|env|testEnvironment|preset|projects|selectProjects|ignoreProjects|maxWorkers|max-workers|maxConcurrency|reporters|outputFile|shard|seed|runner|globals|transform|cacheDirectory|changedSince|workerIdleMemoryLimit|global(Setup|Teardown)|setupFiles(AfterEnv)?|collectCoverageFrom|coverage[A-Z]\w+|test(NamePattern|Timeout|Match|Regex|Runner|Sequencer|ResultsProcessor|Path(Ignore)?Patterns?)))$/;

const UNWANTED =
  /^(-[ubo]|--(watch(All)?|updateSnapshot|(no-)?ci|passWithNoTests|reporters|json|outputFile|coverage.*|collectCoverage.*|bail|onlyChanged|changedSince|cacheDirectory|colors?))$/;

export const jestAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, ...BABEL_STEERING, "jest.config.*", "jest.*.config.*", "jest-preset.*"],

  testFiles({ cwd, args }) {
    // The arguments are filters, and may name the source whose tests are meant.
    const named = namedTestFiles(splitArguments(args, TAKES_VALUE).paths.filter(isNamedLikeATest), SCRIPT_EXTENSIONS);
    const defaults = ["**/__tests__/**/*", "**/*.{test,spec}", "**/{test,spec}"];
    return underFolder(cwd, [...defaults.map((name) => `${name}.${SCRIPT_EXTENSIONS}`), ...named]);
  },

  async plan(request) {
    const { suite, selection, bail, updateSnapshots } = request;
    const { options, paths } = splitArguments(suite.args, TAKES_VALUE);
    const kept = options.filter(([word = ""]) => !(selection?.tests && /^(-t|--testNamePattern)(=|$)/.test(word)));
    const related = relatedPaths(request, paths);
    return planPackage(
      request,
      ["jest"],
      [
        // Paths come first: an option that takes a list would swallow them.
        ...(related ?? pathsToRun(request, paths)),
        ...withoutOptions(kept, UNWANTED),
        ...(selection ? [related ? "--findRelatedTests" : "--runTestsByPath"] : []),
        ...(updateSnapshots ? ["--ci=false", "--updateSnapshot"] : ["--ci"]),
        ...["--passWithNoTests", "--coverage=false", "--watchman=false", `--bail=${bail ? 1 : 0}`],
        // Nothing outlives a run, so no test can leave compiled code that would answer for the source.
        `--cacheDirectory=${path.join(request.folder, "cache")}`,
        ...["--reporters=default", `--reporters=${runtimeFile("jest-reporter.cjs")}`],
        ...fullNameOption(selection),
      ],
    );
  },
};
