import fs from "node:fs";
import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import {
  fullNameOption,
  type OptionSyntax,
  ownWords,
  relatedPaths,
  replacedByFullName,
  selectedFiles,
  splitArguments,
} from "../common/arguments.ts";
import { planPackage } from "../common/packages.ts";
import { packageVersion } from "../common/versions.ts";
import type { RunRequest } from "../plan.ts";
import type { Runner } from "../runner.ts";

export const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[crt]|--(config|root|dir|project|workspace|reporter|outputFile(\.\w+)?|environment|mode|pool|shard|exclude|retry|bail|testNamePattern|configLoader|(test|hook|teardown)-?[tT]imeout|m(ax|in)-?([wW]orkers|Concurrency)|(browser|sequence|poolOptions)\.[\w.]+|coverage\.(provider|reporter|include|exclude|reportsDirectory)))$/,
};

const UNWANTED =
  /^(-[uw]|--(run|passWithNoTests|watch|ui|open|update|reporter|outputFile.*|(no-)?color|bail|changed|cache|no-cache))$/;

const COVERAGE = /^--(no-)?coverage/;

const isSubcommand = (word = ""): boolean => ["run", "watch", "dev"].includes(word);

/** Unless a reporter lies in a `node_modules`, Vitest 3 has Vite read it, which refuses files outside the project. */
function placeReporter(folder: string): string {
  const file = path.join(folder, "node_modules", "fairgreen-reporter.mjs");
  fs.cpSync(runtimeFile("vitest-reporter.mjs"), file);
  // The reporter looks for it beside itself.
  fs.cpSync(runtimeFile("fresh-type-cache.cjs"), path.join(path.dirname(file), "fresh-type-cache.cjs"));
  return file;
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, selection, isFull, bail, updateSnapshots } = request;
  const [first] = splitArguments(suite.args, SYNTAX).paths;
  const args = isSubcommand(first) ? suite.args.toSpliced(suite.args.indexOf(first ?? ""), 1) : suite.args;
  const unwanted = [UNWANTED, ...replacedByFullName(selection), ...(isFull ? [] : [COVERAGE])];
  const own = ownWords({ ...request, suite: { ...suite, args } }, SYNTAX, ...unwanted);
  const related = relatedPaths(request, own);
  const { vitest: version } = packageVersion("vitest")({ root: request.room.projectRoot, suite, output: "" });
  const argv = [
    ...(related ? ["related", ...related] : selectedFiles(request)),
    ...own.words,
    ...(updateSnapshots ? ["--update"] : []),
    "--run",
    "--passWithNoTests",
    // Before 1.4 there is no such option, and the cache holds only durations.
    ...(/^(0|1\.[0-3])\./.test(version ?? "") ? [] : ["--no-cache"]),
    ...(isFull ? [] : ["--coverage.enabled=false"]),
    "--no-color",
    `--bail=${bail ? 1 : 0}`,
    "--reporter=default",
    `--reporter=${placeReporter(request.folder)}`,
    ...fullNameOption(selection),
  ];
  return planPackage(request, ["vitest"], argv);
}
