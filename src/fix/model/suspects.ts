import { unique } from "../../base/lists.ts";
import { grepTree, readTexts } from "../../repo/trees.ts";
import { functionsIn, type SourceFunction } from "../../syntax/functions.ts";
import { languageOf } from "../../syntax/languages.ts";
import type { FixTask } from "../fixer.ts";

/** A small model loses its way in a longer function. */
const MAX_FUNCTION_LINES = 60;
const MAX_FILES = 200;
const MAX_TEST_LINES = 12;
const CALL_DEPTH = 3;

export interface Suspect extends SourceFunction {
  file: string;
  /** The whole file. */
  text: string;
}

const calledNames = (code: string): string[] => unique(code.match(/[A-Za-z_$][\w$]*(?=\()/g)?.reverse() ?? []);

/** The last lines of each target, down to the one that fails. */
export async function failingCode({ context, tree, targets }: FixTask): Promise<string> {
  const places = targets.slice(0, 2).flatMap(({ failure }) => (failure?.file && failure.line ? [failure] : []));
  const texts = await readTexts(context.repo, tree, unique(places.flatMap(({ file }) => file ?? [])));
  const excerpts = places.map(({ file, line }) => {
    const text = texts.get(file ?? "") ?? "";
    const lines = text.split(/\r?\n/).slice(Math.max(0, (line ?? 0) - MAX_TEST_LINES), line ?? 0);
    const start = lines.findLastIndex((code) => /^\s*(async )?(def test|(test|it)\b)/.test(code));
    return lines.slice(Math.max(start, 0)).join("\n");
  });
  return unique(excerpts).join("\n\n");
}

async function functionsNamed({ context, tree }: FixTask, names: string[], files: string[] = []): Promise<Suspect[]> {
  const { repo, contract } = context;
  const isSource = (file: string): boolean =>
    !contract.frozen.has(file) && !contract.isTestSide(file) && languageOf(file) !== null;
  const holding = unique([...files, ...(await grepTree(repo, tree, "-F", names))]).filter(isSource);
  const texts = await readTexts(repo, tree, holding.slice(0, MAX_FILES));
  return [...texts].flatMap(([file, text]) => functionsIn(file, text).map((found) => ({ ...found, file, text })));
}

/** Where the fault may be, likeliest first: the functions on the stack, those the test calls, and those they call. */
export async function suspectFunctions(task: FixTask, testCode: string): Promise<Suspect[]> {
  const frames = task.targets.flatMap(({ failure }) => failure?.stack ?? []);
  const inFrames = await functionsNamed(
    task,
    [],
    frames.map(({ file }) => file),
  );
  const suspects = frames.flatMap(
    ({ file, line }) =>
      inFrames.findLast((found) => found.file === file && found.startLine <= line && line <= found.endLine) ?? [],
  );
  let callers = [testCode];
  for (let depth = 0; depth < CALL_DEPTH; depth++) {
    const names = unique(callers.flatMap(calledNames));
    const defined = await functionsNamed(task, names);
    const called = names.flatMap((name) => defined.filter((found) => found.name === name));
    suspects.push(...called);
    callers = called.map(({ text, start, end }) => text.slice(start, end));
  }
  const distinct = new Map(suspects.map((found) => [`${found.file} ${found.start}`, found]));
  return [...distinct.values()].filter(({ startLine, endLine }) => endLine - startLine < MAX_FUNCTION_LINES);
}
