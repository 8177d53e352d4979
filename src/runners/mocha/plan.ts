import path from "node:path";
import { writeJson } from "../../base/files.ts";
import { runtimeFile } from "../../base/install.ts";
import { type OptionSyntax, ownWords, selectionInRoom } from "../common/arguments.ts";
import { planPackage } from "../common/packages.ts";
import { projectCrashIn } from "../common/stack.ts";
import { amending, type RunRequest, standIn } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { WISHES_VARIABLE, type Wishes } from "./runtime/wishes.ts";

const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[fgjnOrRstu]|--(config|package|opts|extension|file|globals?|ignore|exclude|node-option|reporter(-options?)?|require|compilers|spec|f?grep|ui|slow|timeouts?|retries|jobs|watch-(files|ignore)))$/,
};

const UNWANTED = /^(-w|--watch)$/;

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { room, folder, bail } = request;
  const wishes: Wishes = { ...selectionInRoom(request), bail };
  writeJson(path.join(folder, "wishes.json"), wishes);
  // The paths stay under a selection too: Mocha adds those of its config to any that it is given.
  const { words } = ownWords({ ...request, selection: null }, SYNTAX, UNWANTED);
  const planned = planPackage(request, ["mocha"], [...words, "--require", runtimeFile("mocha-preload.cjs")]);
  if ("cause" in planned) return planned;
  const env = { ...planned.env, [WISHES_VARIABLE]: path.join(folder, "wishes.json") };
  return amending({ ...planned, env }, (report, result) => {
    if (report.firstSeenAt !== null || result.exitCode === 0) return report;
    const message = "Mocha found no tests. Check the suite's `cwd` and `args`.";
    if (result.output.includes("No test files found")) return { ...report, doubt: { cause: "no-tests", message } };
    // What `--require` names is loaded before any test file.
    const crash = projectCrashIn(result.output.replace(/^.*(ERROR|Exception during run): /gm, ""), room.root);
    return crash ? { ...report, cases: [standIn(null, crash)] } : report;
  });
}
