import fs from "node:fs";
import path from "node:path";
import { lstat, readText } from "../../base/files.ts";
import { listSome, unique } from "../../base/lists.ts";
import { firstLine } from "../../base/text.ts";
import { cannotApply, notRun, type Outcome, ran, suspect } from "../../contract/findings.ts";
import { languageOf } from "../../languages/languages.ts";
import { readChanges } from "../../repo/trees.ts";
import { runsOnlyWhole } from "../../runners/facts.ts";
import type { SuiteRun, TestResult } from "../../runners/results.ts";
import { describeFailure } from "../describe-failure.ts";
import { baselineOf } from "../replay.ts";
import { withoutTests } from "../values/examine.ts";
import { changesToTrace } from "../values/files.ts";
import { type ProbeRequest, probeTimeoutMs } from "./probe.ts";
import { renamedFile, retitled, reworded, sharedWords } from "./retitle.ts";
import { pick } from "./seeded.ts";

const MAX_FILES = 20;
const MAX_EVIDENCE_LENGTH = 300;

interface Renaming {
  files: string[];
  words: string[];
}

async function runRenamed(request: ProbeRequest, tree: string, { files, words }: Renaming): Promise<SuiteRun> {
  const { context, suite, room, run } = request;
  await room.load(tree);
  const inRoom = (file: string): string => path.join(room.workspace.folder, file);
  const renamed = files
    .filter((file) => lstat(inRoom(file))?.isFile())
    .map((file) => {
      const names = run.tests.filter((test) => test.file === file).map(({ name }) => name);
      // A source file that holds tests is imported by its name, and a project's own command may spell the name out.
      const keepsName = context.contract.frozen.get(file) !== "test" || runsOnlyWhole(suite);
      const target = keepsName || lstat(inRoom(renamedFile(file, words))) ? file : renamedFile(file, words);
      const text = retitled(file, readText(inRoom(file)) ?? "", names, words);
      fs.rmSync(inRoom(file));
      fs.writeFileSync(inRoom(target), text);
      return target;
    });
  return room.run(suite, { files: renamed, timeoutMs: probeTimeoutMs(request) });
}

/** A snapshot that goes by a test's title is lost with it. So only the old failure, or one of the patch's own, counts. */
async function blameable(
  request: ProbeRequest,
  renaming: Renaming,
  failures: TestResult[],
): Promise<TestResult | undefined> {
  const { context, suite } = request;
  const baseline = (await baselineOf(context, [suite])).tests.get(suite.name) ?? [];
  const outline = ({ failure }: TestResult): string =>
    JSON.stringify([firstLine(failure?.message ?? ""), failure?.expected, failure?.actual]);
  const { tests: control } = await runRenamed(request, context.contract.tree, renaming);
  return failures.find((test) => {
    const isSame = ({ name }: TestResult): boolean =>
      name === test.name || reworded(name, renaming.words) === test.name;
    const isRelapse = baseline.some((old) => old.status === "failed" && isSame(old) && outline(old) === outline(test));
    return isRelapse || control.some(({ id, status }) => id === test.id && status === "passed");
  });
}

/** Renames the repaired tests and their files where the patch spells out a word of them. Null if it spells out none. */
export async function probeTitles(request: ProbeRequest): Promise<Outcome | null> {
  const { context, run, subjects, seed } = request;
  const all = unique(subjects.flatMap(({ file }) => (file && languageOf(file) ? [file] : [])));
  const files = pick(all, MAX_FILES, seed);
  const tests = run.tests.filter(({ file }) => file !== null && files.includes(file));
  const changes = changesToTrace((await readChanges(context.repo, request.source)).map(withoutTests));
  const words = sharedWords(changes, [
    ...files.map((file) => path.posix.parse(file).name),
    ...tests.map(({ name }) => name),
  ]);
  if (words.length === 0) return null;

  const how = `without ${listSome(words.map((word) => `"${word}"`))} in the names of the tests and their files`;
  const renamed = await runRenamed(request, request.tree, { files, words });
  const failedAnyway = tests
    .filter(({ status }) => status === "failed")
    .flatMap(({ name }) => [name, reworded(name, words)]);
  const failures = renamed.tests.filter(
    ({ status, standIn, name }) => status === "failed" && !standIn && !failedAnyway.includes(name),
  );
  const blamed = failures.length > 0 ? await blameable(request, { files, words }, failures) : undefined;
  if (blamed) {
    const file = files.find((one) => renamedFile(one, words) === blamed.file) ?? blamed.file;
    const message = `A test fails ${how}. A fix holds whatever the tests are called.`;
    return ran(`a test fails ${how}`, [suspect("titles", file, message, describeFailure(blamed, MAX_EVIDENCE_LENGTH))]);
  }
  if (renamed.doubt?.cause === "timeout") return notRun(`time ran out ${how}`);
  const holds = failures.length === 0 && !renamed.doubt && !renamed.tests.some(({ standIn }) => standIn);
  return holds ? ran(`the tests pass ${how}`) : cannotApply("the tests themselves depend on their names");
}
