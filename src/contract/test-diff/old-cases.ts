import { changedLines } from "../../syntax/changed-lines.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { codeChildren } from "../../syntax/shape.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { columnsOf, type OutlinedTest, outlineOf } from "./outline.ts";
import type { TestCodeSource } from "./source.ts";

const LIST = /^(array|list|tuple)$/;

/** A test that runs once for each row of a table. */
interface Repetition {
  table: Tree;
  names: string[];
  /** The rows that the test runs with as if they were the only one, each as its values. */
  rows: Tree[][];
  /** Makes it a plain test, which begins with these statements. */
  undo(statements: string[]): Replacement[];
}

const put = ({ start, end }: Pick<Tree, "start" | "end">, text: string): Replacement => ({ start, end, text });
const cellsOf = (row: Tree): Tree[] => (LIST.test(row.kind) ? partsOf(row) : []);
const indentOf = ({ text }: TestCodeSource, { start }: Tree): string =>
  text.slice(text.lastIndexOf("\n", start - 1) + 1, start).replace(/\S.*/, "");

/** `parametrize` or `each`. */
function byTheRunner(source: TestCodeSource, { marks, parameters, body }: OutlinedTest, mark: Tree): Repetition | null {
  const call = mark.kind === "decorator" ? (partsOf(mark)[0] ?? mark) : mark;
  const [, plain] = /^(?:(it|test)\.each|pytest\.mark\.parametrize)$/.exec(source.forms.calleeOf(call) ?? "") ?? [];
  const given = partsOf(call.children.at(-1) ?? call);
  const isPytests = source.forms.calleeOf(call) === "pytest.mark.parametrize" && given.length === 2;
  const [table, [first]] = [given.at(-1), source.statementsOf(body)];
  if (!table || !first || first === body || !(isPytests || (plain && given.length === 1))) return null;
  const nameOf = ({ text }: Tree): string => /^(\w+)(\s*:[^=]*)?$/.exec(text)?.[1] ?? "";
  const names = plain ? parameters.map(nameOf) : columnsOf(mark);
  const own = parameters.filter((parameter) => names.includes(nameOf(parameter)));
  if (names.includes("") || own.length !== names.length || marks.some(({ text }) => /patch/.test(text))) return null;
  const rows = partsOf(table);
  const isSpread = plain ? rows.every(({ kind }) => kind === "array") : !/^["']\w+["']$/.test(given[0]?.text ?? "");
  if (plain && !isSpread && rows.some(({ kind }) => kind === "array")) return null;
  const withComma = ({ start, end }: Tree): Replacement =>
    put({ start, end: end + (/^\s*,/.exec(source.text.slice(end, end + 20))?.[0].length ?? 0) }, "");
  const lead = `\n${indentOf(source, first)}`;
  return {
    table,
    names,
    rows: rows.map((row) => (isSpread ? cellsOf(row) : [row])),
    undo: (statements) => [
      put(mark, plain ?? ""),
      ...own.map(withComma),
      put({ start: first.start, end: first.start }, statements.join(lead) + lead),
    ],
  };
}

/** A loop that ends the test. Only its first round starts as the old test did. */
function byALoop(source: TestCodeSource, { body }: OutlinedTest): Repetition | null {
  const earlier = source.statementsOf(body);
  const loop = earlier.pop();
  const [, name] = /^for (?:\(const (?=\w+ of )|(?=\w+ in ))(\w+)/.exec(loop?.text ?? "") ?? [];
  const [table, block] = loop && name ? [fieldOf(loop, "right"), fieldOf(loop, "body")] : [];
  if (!loop || !name || !table || !block || fieldOf(loop, "alternative")) return null;
  const steps = source.statementsOf(block);
  const declared = [name, ...steps.flatMap((step) => source.declaredBy(step))];
  const isSeenEarlier = earlier.some((each) => source.namesIn(each).some((used) => declared.includes(used)));
  const isRigid = ({ kind, text }: Tree): boolean =>
    source.forms.jumps.includes(kind) ||
    (kind.endsWith("string") && text.includes("\n")) ||
    (kind === "comment" && text.includes("@"));
  if (isSeenEarlier || descendantsOf(block).some(isRigid)) return null;
  const lead = `\n${indentOf(source, loop)}`;
  const dedented = steps.map((step) => step.text.replaceAll(`\n${indentOf(source, step)}`, lead));
  const ended = dedented.map((text) => (source.forms.hasBlockScope ? text.replace(/(?<![;}])$/, ";") : text));
  const rows = [partsOf(table).slice(0, 1)];
  return { table, names: [name], rows, undo: (statements) => [put(loop, [...statements, ...ended].join(lead))] };
}

/** A table that runs no code, and has no hole to shift its columns. */
function isWrittenOut(source: TestCodeSource, table: Tree): boolean {
  const hasHole = (list: Tree): boolean => codeChildren(list).some(({ kind }, at) => kind === "," && at % 2 === 1);
  const isOdd = (node: Tree): boolean =>
    /spread|splat|function|lambda/.test(node.kind) ||
    source.forms.calleeOf(node) !== null ||
    (LIST.test(node.kind) && hasHole(node));
  return LIST.test(table.kind) && source.namesIn(table).length === 0 && !descendantsOf(table).some(isOdd);
}

/** Where an old test now runs for a table of cases, the new file with only the row that has the old test's values. */
export function withOldCases(old: TestCodeSource, now: TestCodeSource): string {
  const changed = changedLines(now.text, old.text);
  const gone = old.text.split("\n").filter((_, at) => changed.has(at + 1));
  const isOld = ({ text }: Tree): boolean => gone.some((line) => line.includes(text));
  const oldShapes = new Set(outlineOf(old).tests.flatMap(({ marks }) => marks.map((mark) => old.shape(mark))));
  const edits = outlineOf(now).tests.flatMap((test) => {
    const fresh = test.marks.filter((mark) => !oldShapes.has(now.shape(mark)));
    const found = [...fresh.map((mark) => byTheRunner(now, test, mark)), byALoop(now, test)].find(Boolean);
    if (!found || !isWrittenOut(now, found.table) || old.text.includes(found.table.text)) return [];
    const row = found.rows.find((cells) => cells.length === found.names.length && cells.every(isOld));
    const declare = ({ text }: Tree, at: number): string =>
      now.forms.hasBlockScope ? `const ${found.names[at]} = ${text};` : `${found.names[at]} = ${text}`;
    return row ? found.undo(row.map(declare)) : [];
  });
  return replaceRanges(now.text, edits);
}
