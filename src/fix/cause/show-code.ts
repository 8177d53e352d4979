import { listSome, unique } from "../../base/lists.ts";
import { spans } from "../coverage/test-functions.ts";
import { type Excerpt, linesOf } from "./clues.ts";
import type { Clues, Suspect } from "./rank.ts";

const MAX_SUSPECTS = 10;
/** Characters, of all the functions together. */
const MAX_CODE_LENGTH = 20_000;
const MAX_NAMED = 10;
const MAX_LINE_LENGTH = 300;
/** So many lines are shown of a function that does not fit, and around a frame that lies in no known function. */
const EXCERPT_LINES = 30;
const MAX_FRAMES = 2;

type Scrub = (text: string) => string;

/** The file is scrubbed before it is cut, or a key would lose the header by which it is known. */
function listing(excerpt: Excerpt, scrub: Scrub): string {
  return linesOf({ ...excerpt, text: scrub(excerpt.text).trimEnd() })
    .map((line, index) => `${excerpt.startLine + index}\t${line.slice(0, MAX_LINE_LENGTH)}`)
    .join("\n");
}

function around(file: string, text: string, line: number): Excerpt {
  const startLine = Math.max(1, line - EXCERPT_LINES / 2);
  return { file, text, startLine, endLine: startLine + EXCERPT_LINES };
}

function titleOf({ qualifiedName, file, startLine, endLine }: Suspect): string {
  return `${qualifiedName || "outside any function"}, in ${file}:${startLine}-${endLine}`;
}

function remarkOn({ executed }: Suspect, isTraced: boolean): string {
  if (isTraced && executed.length === 0) return " (not seen to run)";
  const own = unique(executed.filter(({ passingTests }) => passingTests === 0).map(({ line }) => line));
  const lines = own.sort((one, other) => one - other).map(String);
  return lines.length > 0 && lines.length < executed.length
    ? ` (only failing tests run line ${listSome(lines, 6)})`
    : "";
}

const holds = (outer: Excerpt, inner: Excerpt): boolean =>
  outer.file === inner.file && spans(outer, inner.startLine) && spans(outer, inner.endLine);

/** The likeliest that fit, whole. One that holds another takes its place. */
function chooseWhole(ranked: Suspect[]): Suspect[] {
  const lengthOf = (suspects: Suspect[]): number =>
    suspects.reduce((sum, { start, end, startLine, endLine }) => sum + end - start + 4 * (endLine - startLine), 0);
  let chosen: Suspect[] = [];
  for (const suspect of ranked.slice(0, 2 * MAX_SUSPECTS)) {
    if (chosen.some((other) => holds(other, suspect))) continue;
    const widened = unique([...chosen.map((other) => (holds(suspect, other) ? suspect : other)), suspect]);
    if (widened.length <= MAX_SUSPECTS && lengthOf(widened) <= MAX_CODE_LENGTH) chosen = widened;
  }
  return chosen;
}

export function showTests(tests: Excerpt[], scrub: Scrub): string[] {
  return tests.map((test) => `The failing test, in ${test.file}:\n${listing(test, scrub)}`);
}

/** The code that is likeliest to hold the fault, for a model. */
export function showSuspects(ranked: Suspect[], { executed, stacks, texts }: Clues, scrub: Scrub): string[] {
  const whole = chooseWhole(ranked);
  const isShown = (file: string, line: number): boolean => whole.some((one) => one.file === file && spans(one, line));
  const rest = ranked.filter(({ file, startLine }) => !isShown(file, startLine)).map((one) => `[${titleOf(one)}]`);
  // The first may be too long to show, and a frame may lie in a language whose functions are not known.
  const pointers = [...stacks.slice(0, 1).flat(), ...(ranked[0]?.executed.slice(0, 1) ?? [])];
  const parts = pointers
    .filter(({ file, line }) => texts.has(file) && !isShown(file, line))
    .filter(({ file }, index, all) => all.findIndex((other) => other.file === file) === index)
    .slice(0, whole.length > 0 ? 1 : MAX_FRAMES)
    .map(({ file, line }) => `Around ${file}:${line}:\n${listing(around(file, texts.get(file) ?? "", line), scrub)}`);
  const heading =
    executed.length > 0
      ? "Going by what the failing tests run, this code is likeliest to hold the fault, in order:"
      : "Going by names alone, this code is likeliest to hold the fault, in order:";
  return [
    ...(whole.length > 0 ? [heading] : []),
    ...whole.map(
      (one, index) => `${index + 1}. ${titleOf(one)}${remarkOn(one, executed.length > 0)}:\n${listing(one, scrub)}`,
    ),
    ...parts,
    ...(rest.length > 0 ? [`Also in question: ${listSome(rest, MAX_NAMED)}`] : []),
  ];
}
