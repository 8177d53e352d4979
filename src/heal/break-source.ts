import { listSome, unique } from "../base/lists.ts";
import { clip, decodeText } from "../base/text.ts";
import { CODE } from "../contract/naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "../contract/references.ts";
import { testKey } from "../judge/test-inventory.ts";
import { interpretedOf, languageOf } from "../languages/languages.ts";
import { listTree, readTexts } from "../repo/trees.ts";
import { contains } from "../syntax/forms.ts";
import { functionsIn } from "../syntax/functions.ts";
import { readTree } from "../syntax/read-tree.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../syntax/tree.ts";
import { testSideOf } from "../triage/clusters.ts";
import { withReplacements } from "./assertions.ts";
import { isBinary } from "./line-merge.ts";
import type { FileChange, HealTask } from "./proposer.ts";
import type { FailureProof } from "./shapes.ts";
import { wholeFilesOf } from "./task.ts";

const MAX_BREAKS = 6;
const MAX_FILES = 60;
const MAX_SHOWN_LENGTH = 60;

const STRING = /^(string|(interpreted_)?string_literal|template_string)$/;
const NUMBER = /^(number|integer|float|int_literal|(decimal_)?integer_literal)$/;

interface ParsedFile {
  path: string;
  text: string;
  nodes: Tree[];
}

interface SourceBreak {
  file: ParsedFile;
  /** Each becomes `text`. */
  nodes: Tree[];
  text: string;
  description: string;
}

/** The source that the tests name, and what that names in turn, the nearest first. */
async function reachedSource(task: HealTask, testFiles: string[]): Promise<ParsedFile[]> {
  const { repo, contract } = task.context;
  const isTestSide = testSideOf(contract);
  const code = [...(await listTree(repo, task.tree)).keys()].filter((file) => CODE.test(file));
  const index = new PathIndex(code, moduleName);
  const folderOf = (file: string): string => file.replace(/[^/]*$/, "").replace("src/test/", "src/main/");
  const samePackage = code.filter(
    (file) => languageOf(file)?.reaches === "own-folder" && testFiles.map(folderOf).includes(folderOf(file)),
  );
  const reached = new Set([...testFiles, ...samePackage]);
  const files: ParsedFile[] = [];
  for (const path of reached) {
    if (files.length === MAX_FILES) break;
    const text = (await task.readFile(path))?.toString() ?? "";
    for (const file of mentionedPaths(text, false).flatMap((mention) => index.endingWith(mention))) reached.add(file);
    const tree = isTestSide(path) ? null : readTree(path, text);
    if (tree) files.push({ path, text, nodes: descendantsOf(tree) });
  }
  return files;
}

function replacing(file: ParsedFile, nodes: Tree[], text: string, what: string): SourceBreak {
  return { file, nodes, text, description: `${what} in ${file.path}:${nodes[0]?.startLine}` };
}

/** Made only for a break that is tried: a large file offers thousands. */
function brokenFile({ file, nodes, text }: SourceBreak): FileChange {
  const outermost = nodes.filter((node) => !nodes.some((other) => other !== node && contains(other, node)));
  const replacements = outermost.map(({ start, end }) => ({ start, end, text }));
  return withReplacements(file, replacements);
}

/** Changes the source's own copy of a value that the heal now expects. */
function valueBreaks(file: ParsedFile, added: string): SourceBreak[] {
  const numbers = new Set(added.match(/\d+(\.\d+)?/g));
  return file.nodes.flatMap((node) => {
    const value = node.text.slice(1, -1);
    const isText =
      STRING.test(node.kind) &&
      value.trim().length > 1 &&
      added.includes(value) &&
      !/import|export_st/.test(node.parent?.kind ?? "");
    if (!isText && !(NUMBER.test(node.kind) && numbers.has(node.text))) return [];
    const other = isText ? `${node.text.at(-1)}broken${node.text.at(-1)}` : `1${node.text}`;
    return [replacing(file, [node], other, `${clip(node.text, MAX_SHOWN_LENGTH)} changed to ${other}`)];
  });
}

/** Makes a function that the tests name give a wrong answer. */
function answerBreaks(file: ParsedFile, words: ReadonlySet<string>): SourceBreak[] {
  const answer = interpretedOf(file.path)?.words.nothing;
  const named = functionsIn(file.path, file.text).filter(({ name }) => words.has(name));
  return named.flatMap(({ qualifiedName, start, end }) => {
    const answers = file.nodes.flatMap((node): Tree[] => {
      if (node.start < start || node.end > end) return [];
      const body = node.start === start && node.kind === "arrow_function" ? fieldOf(node, "body") : null;
      if (body && body.kind !== "statement_block") return [body];
      return node.kind === "return_statement" ? partsOf(node).slice(0, 1) : [];
    });
    return answer && answers.length > 0
      ? [replacing(file, answers, answer, `${qualifiedName} returning ${answer}`)]
      : [];
  });
}

async function planBreaks(task: HealTask, changes: readonly FileChange[]): Promise<SourceBreak[]> {
  const testFiles = unique(task.tests.flatMap(({ file, failure }) => file ?? failure?.file ?? []));
  const linesOf = (bytes: Buffer | null): string[] =>
    bytes && !isBinary(bytes) ? decodeText(bytes).split(/\r?\n/) : [];
  const added: string[] = [];
  for (const { path, content } of changes) {
    const old = new Set(linesOf(await task.readFile(path)));
    const fresh = linesOf(content).filter((line) => !old.has(line));
    added.push(fresh.join("\n"));
  }
  const tests = [...(await readTexts(task.context.repo, task.tree, testFiles)).values()];
  const wordsOf = (texts: string[]): Set<string> => new Set(texts.join("\n").match(/[\w$]+/g));
  const source = await reachedSource(task, testFiles);
  const breaks = [
    ...source.flatMap((file) => valueBreaks(file, added.join("\n"))).slice(0, MAX_BREAKS / 2),
    ...source.flatMap((file) => answerBreaks(file, wordsOf(added))),
    ...source.flatMap((file) => answerBreaks(file, wordsOf(tests))),
  ];
  return [...new Map(breaks.map((each) => [each.description, each])).values()].slice(0, MAX_BREAKS);
}

/** Breaks the source under a healed test. Only a failed assertion is proof: a test that checks nothing can crash too. */
export async function breakSource(task: HealTask, changes: readonly FileChange[]): Promise<FailureProof | null> {
  const caught = new Set<string>();
  const noticed: string[] = [];
  const unnoticed: string[] = [];
  for (const planned of await planBreaks(task, changes)) {
    const { description } = planned;
    const { tests } = await task.run({ changes: [...changes, brokenFile(planned)], ...wholeFilesOf(task.tests) });
    const open = tests.filter((test) => !caught.has(testKey(test)));
    const red = open.filter(({ failure }) => failure?.kind === "assertion");
    for (const test of red) caught.add(testKey(test));
    if (red.length > 0) noticed.push(description);
    if (red.length > 0 && red.length === open.length)
      return { state: "proven", detail: `It went red with ${noticed.join(", and with ")}.` };
    const green = open.filter(({ status }) => status === "passed").map(({ name }) => `"${name}"`);
    if (green.length > 0) unnoticed.push(`${listSome(green)} stayed green with ${description}.`);
  }
  return unnoticed.length > 0 ? { state: "survived", detail: unnoticed.join("\n") } : null;
}
