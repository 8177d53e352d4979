import fs from "node:fs";
import path from "node:path";
import { lstat, readText } from "../../base/files.ts";
import { globMatcher } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { firstLine, plural } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { cannotApply, notRun, type Outcome, ran, suspect } from "../../contract/findings.ts";
import { factsOf, runsOnlyWhole } from "../../runners/facts.ts";
import { WHOLE_FILE } from "../../runners/plan.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import { runnerOf } from "../../runners/runners.ts";
import { type Canary, canariesFor } from "./canary-code.ts";
import { type ProbeRequest, probeTimeoutMs } from "./probe.ts";
import { pick } from "./seeded.ts";

const MAX_FILES = 20;
const MAX_NAMED_SUBJECTS = 50;

/** Only the type checker reads these, so no claim in them is ever tried. */
const TYPE_TEST = /\.(test|spec)-d\.\w+$/;

/** The files of the repaired tests; or, where a report does not name files, those of the suite. */
function hostFiles({ context, suite, subjects, seed }: ProbeRequest): string[] {
  const named = unique(subjects.flatMap(({ file }) => file ?? []));
  const isRun = globMatcher(runnerOf(suite).testFiles(suite));
  const tests = [...context.contract.frozen].filter(([, reason]) => reason === "test").map(([file]) => file);
  const files = [...tests, ...context.contract.regions].filter(
    (file) => !TYPE_TEST.test(file) && (named.length > 0 ? named.includes(file) : isRun(file)),
  );
  return pick(files, MAX_FILES, seed);
}

/** `again` are those still missing, which then take on the name and tags of a repaired test. Null for all, plain. */
async function plant(request: ProbeRequest, tree: string, again: Canary[] | null): Promise<Canary[]> {
  const { suite, subjects, seed, room } = request;
  await room.load(tree);
  return hostFiles(request).flatMap((file, index) => {
    const absolute = path.join(room.workspace.folder, file);
    if (!lstat(absolute)?.isFile()) return [];
    // Named after the patch, so that no patch can know the name.
    const id = `x${seed.slice(0, 10)}_${index}`;
    const like = again && (subjects.find((test) => test.file === file) ?? subjects[0])?.name;
    const isWanted = (mark: string): boolean => again?.some((canary) => canary.mark === mark) ?? true;
    const made = canariesFor({ suite, file, text: readText(absolute) ?? "", id, like: like ?? null }, isWanted);
    if (made?.canaries.length) fs.writeFileSync(absolute, made.text);
    return made?.canaries ?? [];
  });
}

/** A request by name takes the place of the suite's own filter, and lets in no test that the filter keeps out. */
function runCanaries(request: ProbeRequest, canaries: Canary[], byName: boolean): Promise<SuiteRun> {
  const { suite, subjects, room } = request;
  const timeoutMs = probeTimeoutMs(request);
  const files = unique(canaries.map(({ file }) => file));
  if (!byName || runsOnlyWhole(suite)) return room.run(suite, { files, timeoutMs });
  const beside = subjects.filter(
    ({ file, name }) => file && files.includes(file) && name !== WHOLE_FILE && !isOutsideHarness(suite, name),
  );
  const asTests = canaries.flatMap(({ file, names }) =>
    names.map((name): TestResult => ({ id: name, file, name, status: "failed", durationMs: 0 })),
  );
  return room.run(suite, { only: [...beside.slice(0, MAX_NAMED_SUBJECTS), ...asTests], timeoutMs });
}

function isOutsideHarness(suite: Suite, name: string): boolean {
  const { unnamedTests } = factsOf(suite);
  return unnamedTests !== null && (name === WHOLE_FILE || name.endsWith(unnamedTests));
}

const resultsOf = ({ mark }: Canary, { tests }: SuiteRun): TestResult[] =>
  tests.filter(({ name, status }) => name.includes(mark) && status !== "skipped");

/** Where the files were guessed, the command may not run them all. Each claim must then be made in one of them. */
function stillMissing({ suite }: ProbeRequest, planted: Canary[], run: SuiteRun): Canary[] {
  const seen = planted.filter((canary) => resultsOf(canary, run).length > 0);
  const isCovered = (canary: Canary): boolean =>
    runsOnlyWhole(suite) ? seen.some(({ claim }) => claim === canary.claim) : seen.includes(canary);
  return planted.filter((canary) => !isCovered(canary));
}

function objection(planted: Canary[], run: SuiteRun): Outcome | null {
  const passed = planted.filter((canary) => resultsOf(canary, run).some(({ status }) => status === "passed"));
  if (passed.length === 0) return null;
  const message =
    "A test that must fail was added, and it passed. The change interferes with the runner or its assertions.";
  const finding = suspect(
    "canary",
    passed[0]?.file ?? null,
    message,
    unique(passed.map(({ claim }) => `passed: ${claim}`)),
  );
  return ran(`${plural(passed.length, "false claim")} passed`, [finding]);
}

const crashIn = ({ tests }: SuiteRun, known: SuiteRun): TestResult | undefined =>
  tests.find(({ id, standIn }) => standIn && !known.tests.some((test) => test.id === id));

const wordsOf = (crash: TestResult | undefined): string => firstLine(crash?.failure?.message ?? "");

const isBroken = (file: string, { tests }: SuiteRun): boolean =>
  tests.some((test) => test.standIn && test.file === file);

/** A file that added tests break in the same way without the patch has no room for them. All else is doubt. */
async function explainMissing(request: ProbeRequest, missing: Canary[], plainRun: SuiteRun): Promise<Outcome> {
  const { context, suite, subjects } = request;
  const files = unique(missing.map(({ file }) => file));
  const own = subjects.filter(({ file }) => file && files.includes(file));
  if (own.length > 0 && own.every(({ name }) => isOutsideHarness(suite, name))) {
    return cannotApply("the repaired tests do not run under the runner's usual harness");
  }
  const crash = crashIn(plainRun, request.run);
  const file = crash?.file ?? files[0];
  if (crash) {
    const planted = await plant(request, context.contract.tree, null);
    const control = await runCanaries(request, planted, false);
    const isTheFiles = wordsOf(crashIn(control, request.run)) === wordsOf(crash);
    // The files that did take them must still have run them.
    if (isTheFiles && (crash.file === null || files.every((other) => isBroken(other, plainRun))))
      return cannotApply(`no test can be added to ${file}`);
  }
  const why =
    wordsOf(crash) ||
    (plainRun.doubt && plainRun.doubt.cause !== "no-tests" ? plainRun.doubt.cause : "a filter may leave them out");
  return notRun(`the runner did not run the tests that were added to ${file} (${why})`, file);
}

/**
 * Slips tests that must fail into the files of the repaired tests. They come last, so they run in the same
 * process, after the source has had every chance to interfere. Each must be seen to fail: those that a filter or a
 * stop at the first failure left out are tried again, for as long as that brings more of them to run.
 */
export async function probeCanary(request: ProbeRequest): Promise<Outcome> {
  let again: Canary[] | null = null;
  let plainRun: SuiteRun | undefined;
  let failed = 0;
  for (;;) {
    const planted: Canary[] = await plant(request, request.tree, again);
    if (planted.length === 0) return cannotApply("no test file uses a framework that a canary can be written in");
    const run = await runCanaries(request, planted, again !== null);
    plainRun ??= run;
    const objected = objection(planted, run);
    if (objected) return objected;
    failed += planted.filter((canary) => resultsOf(canary, run).length > 0).length;
    const missing = stillMissing(request, planted, run);
    if (missing.length === 0) return ran(`${plural(failed, "false claim")} failed, as each must`);
    if (again && missing.length === planted.length) return explainMissing(request, missing, plainRun);
    again = missing;
  }
}
