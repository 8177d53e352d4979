import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import {
  fullNameOption,
  type OptionSyntax,
  ownWords,
  relatedPaths,
  replacedByFullName,
  selectedFiles,
} from "../common/arguments.ts";
import { planPackage } from "../common/packages.ts";
import type { RunRequest } from "../plan.ts";
import type { Runner } from "../runner.ts";

export const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[ctw]|--(config|rootDir|env|preset|filter|resolver|runner|haste|globals|transform|moduleNameMapper|maxWorkers|outputFile|shard|cacheDirectory|changedSince|prettierPath|notifyMode|workerIdleMemoryLimit|global(Setup|Teardown)|collectCoverageFrom|coverage[A-Z]\w+|test(Environment(Options)?|NamePattern|Runner|Sequencer|ResultsProcessor)))$/,
  takesList:
    /^--((select|ignore)Projects|projects|roots|reporters|coverageReporters|setupFiles(AfterEnv)?|snapshotSerializers|module(Directories|FileExtensions|Paths)|test(Match|Regex|PathPattern)|\w+Patterns)(=|$)/,
};

const UNWANTED =
  /^(-[ubo]|--(watch(All)?|updateSnapshot|(no-)?ci|passWithNoTests|reporters|json|outputFile|bail|onlyChanged|changedSince|cacheDirectory))$/;
const COVERAGE = /^--(no-)?(collect-?)?[cC]overage/;

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { selection, isFull, bail, updateSnapshots } = request;
  const own = ownWords(request, SYNTAX, UNWANTED, ...replacedByFullName(selection), ...(isFull ? [] : [COVERAGE]));
  const related = relatedPaths(request, own);
  const argv = [
    // Paths come first: an option that takes a list would swallow them.
    ...(related ?? selectedFiles(request)),
    ...own.words,
    ...(selection ? [related ? "--findRelatedTests" : "--runTestsByPath"] : []),
    ...(updateSnapshots ? ["--ci=false", "--updateSnapshot"] : ["--ci"]),
    "--passWithNoTests",
    ...(isFull ? [] : ["--coverage=false"]),
    // Tests that run in Jest's own process see its arguments, and colour libraries look for `--no-color` there.
    ...(own.words.some((word) => /^--(no-)?colors?\b/.test(word)) ? [] : ["--colors=false"]),
    "--watchman=false",
    `--bail=${bail ? 1 : 0}`,
    // Nothing outlives a run, so no test can leave compiled code that would answer for the source.
    `--cacheDirectory=${path.join(request.folder, "cache")}`,
    "--reporters=default",
    `--reporters=${runtimeFile("jest-reporter.cjs")}`,
    ...fullNameOption(selection),
  ];
  return planPackage(request, ["jest"], argv);
}
