import fs from "node:fs";
import path from "node:path";
import { isDynamicPattern } from "tinyglobby";
import { isInside, writeJson } from "../../base/files.ts";
import { type OptionSyntax, ownWords, selectedFiles, selectionInRoom } from "../common/arguments.ts";
import { planWithEvents } from "../common/event-log.ts";
import { findOnPath, launchArgv } from "../common/programs.ts";
import { environmentOf } from "../common/python.ts";
import { placeIn, reporterVariables } from "../common/python-room.ts";
import { crashIn } from "../common/stack.ts";
import { amending, type RunRequest, standIn } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { pythonFor } from "./installed.ts";

export const SYNTAX: OptionSyntax = {
  takesValue:
    /^(-[kmpcoWnr]|--(cov(-report|-config|-fail-under)?|rootdir|confcutdir|basetemp|ignore(-glob)?|deselect|maxfail|tb|capture|color|durations(-min)?|import-mode|junit-?xml|override-ini|config-file|dist|numprocesses|timeout|reruns(-delay)?|ds|html|asyncio-mode|doctest-glob|log-[\w-]+|hypothesis-(seed|profile)))$/,
};

const UNWANTED = /^(-f|--(looponfail|pdb|snapshot-update|force-regen|regen-all))$/;

/**
 * `python -m pytest` puts the suite's folder on the path before pytest loads, where a `pytest.py` could take its
 * place. This loads the real one first, and then adds the folder.
 */
const LAUNCH = `import os, sys
sys.path[:] = [entry for entry in sys.path if entry]
import pytest
sys.path.insert(0, os.getcwd())
sys.exit(pytest.main())`;

export const withoutTestName = (word: string): string => word.split("::", 1)[0] ?? word;

function launcher({ suite, room }: RunRequest): string[] {
  const environment = environmentOf(room.projectRoot, suite);
  const python = pythonFor(room.projectRoot, environment, room.env);
  if (!python) return [findOnPath("pytest", room.env) ?? "pytest"];
  const isOwn = environment !== undefined && path.isAbsolute(python) && isInside(environment, python);
  return [isOwn ? path.join(placeIn(room, environment), "bin", path.basename(python)) : python, "-c", LAUNCH];
}

function writeSelection(request: RunRequest): string | undefined {
  const { tests } = selectionInRoom(request);
  const file = path.join(request.folder, "selection.json");
  if (tests) writeJson(file, tests);
  return tests ? file : undefined;
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, room, folder, bail } = request;
  const isPath = (word: string): boolean =>
    isDynamicPattern(word) || fs.existsSync(path.join(room.hostRoot, suite.cwd, withoutTestName(word)));
  const args = [
    // An empty cache, since turning the plugin off would break the `cache` fixture and `--ff`.
    "-p",
    "fairgreen_pytest",
    "-o",
    `cache_dir=${path.join(folder, "cache")}`,
    "--continue-on-collection-errors",
    ...selectedFiles(request),
    ...ownWords(request, { ...SYNTAX, isPath }, UNWANTED).words,
    "--color=no",
    // With an `-x` from the project's config, the list of tests would end at the first failure.
    `--maxfail=${bail ? 1 : 0}`,
  ];
  const plan = planWithEvents(request, launchArgv(suite, launcher(request), args), {
    ...reporterVariables(request, { "fairgreen_pytest.py": "fairgreen_pytest.py" }),
    FAIRGREEN_SELECTION: writeSelection(request),
  });
  return amending(plan, (report, result) => {
    // The first conftest.py files are loaded before any plugin can report.
    const conftest = /^\w+ while loading conftest '(.+)'\.$/m.exec(result.output)?.[1];
    const error = conftest && report.firstSeenAt === null && crashIn(result.output.replace(/^E +/gm, ""));
    return error ? { ...report, cases: [standIn(null, { ...error, stack: result.output })] } : report;
  });
}
