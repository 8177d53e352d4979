import type { Frame, TestResult } from "../../runners/results.ts";
import { asCall, contains, isFunction } from "../../syntax/forms.ts";
import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import type { TestFunction } from "./trace.ts";

const DEFINES_A_TEST = /^(\w+\.)?(test|it|specify|tape)\b(?!\.(describe|step|extend|before|after))/;
/** Fewer fixed characters of a title would fit any test. */
const MIN_TITLE_LENGTH = 4;

export function testFunctionsIn(root: Tree): Tree[] {
  return descendantsOf(root).filter((node) => {
    if (node.kind === "function_definition") return fieldOf(node, "name")?.text.startsWith("test");
    const call = isFunction(node) && node.parent?.parent ? asCall(node.parent.parent) : null;
    return call && DEFINES_A_TEST.test(call.callee.text);
  });
}

export function spans({ startLine, endLine }: Pick<Tree, "startLine" | "endLine">, line: number): boolean {
  return startLine <= line && line <= endLine;
}

/** Innermost first. */
export function framesOf({ failure }: TestResult): Frame[] {
  const place = failure?.file && failure.line ? [{ file: failure.file, line: failure.line }] : [];
  return [...(failure?.stack ?? []), ...place];
}

function titleOf(node: Tree): string | undefined {
  return node.kind === "function_definition"
    ? fieldOf(node, "name")?.text
    : node.parent?.children[1]?.text.slice(1, -1);
}

/** Whether a title that is put together, as in a loop or a table of cases, can come out as this name. */
function fitsPattern(node: Tree, name: string): boolean {
  const title = node.kind === "function_definition" ? undefined : node.parent?.children[1];
  const texts = title ? descendantsOf(title).filter(({ kind }) => kind === "string_fragment") : [];
  const pieces = texts.flatMap(({ text }) => text.split(/%[a-z#]|\$[\w.]+/));
  const isPlain = title?.kind === "string" && pieces.length === texts.length;
  return !isPlain && pieces.join("").trim().length >= MIN_TITLE_LENGTH && pieces.every((piece) => name.includes(piece));
}

/** The innermost functions in which a test failed; else those that bear its title. */
export function functionsOf(test: TestResult, all: TestFunction[]): TestFunction[] {
  const frames = framesOf(test);
  const failed = all.filter(({ file, node }) => frames.some((at) => at.file === file.path && spans(node, at.line)));
  const holdsAnother = (outer: TestFunction): boolean =>
    failed.some((inner) => inner !== outer && inner.file === outer.file && contains(outer.node, inner.node));
  if (failed.length > 0) return failed.filter((one) => !holdsAnother(one));
  const { name } = test;
  const last = name.split(" > ").at(-1) ?? name;
  const titles: unknown[] = [name, last, /^(\w+)\[/.exec(last)?.[1] ?? last];
  const inFile = all.filter(({ file }) => (test.file ?? file.path) === file.path);
  const titled = inFile.filter(({ node }) => titles.includes(titleOf(node)));
  return titled.length > 0 ? titled : inFile.filter(({ node }) => fitsPattern(node, last));
}
