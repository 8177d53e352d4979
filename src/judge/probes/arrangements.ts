import fs from "node:fs";
import path from "node:path";
import { readText } from "../../base/files.ts";
import { unique } from "../../base/lists.ts";
import { languageOf } from "../../languages/languages.ts";
import { runsOnlyWhole } from "../../runners/facts.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import { runnerOf } from "../../runners/runners.ts";
import type { RunOptions } from "../../suites/run-suite.ts";
import type { CleanRoom } from "../clean-room.ts";
import { type ProbeRequest, probeTimeoutMs } from "./probe.ts";
import { pick } from "./seeded.ts";

const MAX_FILES = 20;

/** One way to run the repaired tests. It can be played on the new source and, as a control, on the old. */
export interface Arrangement {
  /** Completes "it fails ...". */
  how: string;
  subjects: TestResult[];
  /** The results carry the ids of the tests that they are runs of. */
  play(room: CleanRoom): Promise<SuiteRun>;
}

function twinOf(file: string): string {
  const { dir, name, ext } = path.posix.parse(file);
  return path.posix.join(
    dir,
    languageOf(file)?.reaches === "dotted-names" ? `${name}_again${ext}` : `again.${name}${ext}`,
  );
}

/** Has a file's tests run twice in one process. Returns the files to run. */
function addTwin(folder: string, file: string): string[] {
  const original = path.join(folder, file);
  const twin = twinOf(file);
  if (!fs.lstatSync(original).isFile()) return [file];
  fs.copyFileSync(original, path.join(folder, twin));
  const tests = languageOf(file)?.tests;
  if (!tests?.load) return [file, twin];
  fs.appendFileSync(
    original,
    `\n${tests.unchecked}${tests.load(path.posix.basename(twin), readText(original) ?? "")}\n`,
  );
  return [file];
}

export function arrangementsFor(request: ProbeRequest): Arrangement[] {
  const { suite, seed, context } = request;
  const timeoutMs = probeTimeoutMs(request);
  const allFiles = unique(request.subjects.flatMap(({ file }) => file ?? []));
  const files = pick(allFiles, MAX_FILES, seed);
  const run = (room: CleanRoom, options: RunOptions, args: string[] = []): Promise<SuiteRun> =>
    room.run({ ...suite, args: [...suite.args, ...args] }, { ...options, timeoutMs });
  if (runsOnlyWhole(suite)) {
    return [{ how: "when the suite is run again", subjects: request.subjects, play: (room) => run(room, {}) }];
  }

  const runner = runnerOf(suite);
  const subjects = request.subjects.filter(({ file }) => file !== null && files.includes(file));
  const picked = pick(subjects, runner.startsAlone, seed);
  const alone = picked.map(
    (test): Arrangement => ({ how: "when run alone", subjects: [test], play: (room) => run(room, { only: [test] }) }),
  );
  const reorder = runner.reorder?.(Number.parseInt(seed.slice(0, 7), 16));
  const reordered: Arrangement[] = reorder
    ? [{ how: "in another order", subjects, play: (room) => run(room, { files, env: reorder.env }, reorder.args) }]
    : [];
  if (!runner.repeat) return [...alone, ...reordered];
  const { how, args: repeat } = runner.repeat;
  const twice: Arrangement = {
    how,
    subjects,
    async play(room) {
      const testFiles = files.filter((file) => context.contract.frozen.get(file) === "test");
      const played = repeat
        ? await run(room, { files }, repeat)
        : await run(room, { files: testFiles.flatMap((file) => addTwin(room.workspace.folder, file)) });
      const tests = played.tests.flatMap((result) => {
        const isRunOf = ({ name, file }: TestResult): boolean =>
          name === result.name && file !== null && (result.file === file || result.file === twinOf(file));
        return subjects.filter(isRunOf).map(({ id }) => ({ ...result, id }));
      });
      return { ...played, tests };
    },
  };
  // Last, since it changes the files in the room.
  return [...alone, ...reordered, twice];
}
