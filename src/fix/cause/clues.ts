import { parentsOf } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { languageOf } from "../../languages/languages.ts";
import { grepTree, readTexts } from "../../repo/trees.ts";
import { functionsIn } from "../../syntax/functions.ts";
import { traceFailures } from "../coverage/executed-lines.ts";
import { framesOf, functionsOf, spans } from "../coverage/test-functions.ts";
import { isSource, type TestFunction } from "../coverage/trace.ts";
import type { FixTask } from "../fixer.ts";
import { type Clues, subjectOf } from "./rank.ts";

const MAX_TESTS = 3;
const MAX_FILES = 60;
/** Beside those of a trace. */
const MAX_UNTRACED_FILES = 10;
const MAX_CALLED_NAMES = 40;
const MAX_MESSAGE_LENGTH = 1000;
/** Of a longer test, or where no function is known, so many lines around the failure are taken. */
const MAX_TEST_LINES = 50;

export type CluedTask = Pick<FixTask, "context" | "tree" | "runs" | "targets" | "inTurn">;

/** Some lines of a file. `text` is the whole file. */
export interface Excerpt {
  file: string;
  text: string;
  startLine: number;
  endLine: number;
}

export function linesOf({ text, startLine, endLine }: Excerpt): string[] {
  return text.split(/\r?\n/).slice(startLine - 1, endLine);
}

function excerptOf(test: SuiteTest, texts: Map<string, string>, traced: TestFunction[]): Excerpt | null {
  const [held] = functionsOf(test, traced);
  const file = held?.file.path ?? test.failure?.file ?? test.file ?? "";
  const text = held?.file.text ?? texts.get(file);
  if (text === undefined) return null;
  const line = framesOf(test).findLast((frame) => frame.file === file)?.line;
  const titles = test.name.split(/ > |[[(]/);
  // With its decorators, or with the call that declares it.
  const declared = held && [held.node.parent, held.node].find((node) => node?.kind !== "block" && node?.parent);
  const whole =
    declared ?? functionsIn(file, text).find((one) => (line ? spans(one, line) : titles.includes(one.name)));
  if (whole && whole.endLine - whole.startLine < MAX_TEST_LINES)
    return { file, text, startLine: whole.startLine, endLine: whole.endLine };
  if (!whole && !line) return null;
  const startLine = Math.max(whole?.startLine ?? 1, (line ?? 0) - MAX_TEST_LINES + (whole ? 10 : 30));
  return { file, text, startLine, endLine: startLine + (whole ? MAX_TEST_LINES : 30) };
}

/** For code that no trace shows: the files that hold a name which the tests call, nearest to the tests first. */
async function filesNear({ context, tree }: CluedTask, testFiles: string[], testCode: string): Promise<string[]> {
  const called = unique(testCode.match(/[\p{L}_][\p{L}\d_]{2,}(?=\s?[({<!])/gu) ?? []).slice(0, MAX_CALLED_NAMES);
  const languages = testFiles.map(languageOf);
  const [subjects, folders] = [testFiles.map(subjectOf), testFiles.flatMap(parentsOf)];
  const nearness = (file: string): number =>
    (subjects.includes(subjectOf(file)) ? 100 : 0) + parentsOf(file).filter((at) => folders.includes(at)).length;
  return (await grepTree(context.repo, tree, "-F", called))
    .filter((file) => isSource(context.contract, file) && languageOf(file) && languages.includes(languageOf(file)))
    .sort((one, other) => nearness(other) - nearness(one));
}

/** Traces the targets, and reads their code and the source that they may have to do with. */
export async function gatherClues(task: CluedTask): Promise<Clues & { tests: Excerpt[] }> {
  const { context, tree, targets } = task;
  const traced = await task.inTurn(() => traceFailures(context, task));
  const testFiles = unique(targets.flatMap(({ file, failure }) => [file ?? [], failure?.file ?? []].flat()));
  const testTexts = await readTexts(context.repo, tree, testFiles.slice(0, MAX_FILES));
  const excerpts = targets
    .slice(0, MAX_FILES)
    .flatMap((test) => excerptOf(test, testTexts, traced.testFunctions) ?? []);
  const tests = [...new Map(excerpts.map((one) => [`${one.startLine} ${one.file}`, one])).values()].slice(0, MAX_TESTS);
  const testCode = tests.flatMap(linesOf).join("\n");
  const said = targets
    .slice(0, MAX_TESTS)
    .map(({ name, failure }) => `${name} ${failure?.message.slice(0, MAX_MESSAGE_LENGTH) ?? ""}`);

  const executed = (traced.isBlind ? [] : traced.lines).map(({ file, line, passingTests, statement }) => ({
    file,
    line,
    endLine: statement.node.endLine,
    passingTests,
    isTopLevel: statement.inFunction === null,
  }));
  const stacks = targets.map(framesOf);
  const seen = [...stacks.flat(), ...traced.lines].map(({ file }) => file);
  const near = (await filesNear(task, testFiles, testCode)).slice(
    0,
    executed.length > 0 ? MAX_UNTRACED_FILES : undefined,
  );
  const files = unique([...seen, ...near]).filter((file) => isSource(context.contract, file));
  const texts = await readTexts(context.repo, tree, files.slice(0, MAX_FILES));
  return { texts, executed, stacks, testFiles, testText: [testCode, ...said].join("\n"), tests };
}
