import { unique } from "../../base/lists.ts";
import { readTexts } from "../../repo/trees.ts";
import { functionsIn, type SourceFunction } from "../../syntax/functions.ts";
import { type ExecutedLine, executedLines } from "../coverage/executed-lines.ts";
import type { FixTask } from "../fixer.ts";

/** A small model loses its way in a longer function. */
const MAX_FUNCTION_LINES = 60;
const MAX_FILES = 20;
const MAX_TEST_LINES = 12;

export interface Suspect extends SourceFunction {
  file: string;
  /** The whole file. */
  text: string;
}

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

/** The functions that the targets execute, likeliest to hold the fault first. */
export async function suspectFunctions(task: FixTask): Promise<Suspect[]> {
  const lines = await task.inTurn(() => executedLines(task.context, task));
  const texts = await readTexts(
    task.context.repo,
    task.tree,
    unique(lines.map(({ file }) => file)).slice(0, MAX_FILES),
  );
  const functions = [...texts].flatMap(([file, text]) =>
    functionsIn(file, text).map((found) => ({ ...found, file, text })),
  );
  const short = functions.filter(({ name, startLine, endLine }) => name && endLine - startLine < MAX_FUNCTION_LINES);
  const around = ({ file, line }: ExecutedLine): Suspect | undefined =>
    short.find((found) => found.file === file && found.startLine <= line && line <= found.endLine);
  return unique(lines.flatMap((line) => around(line) ?? []));
}
