// Probes are written into a copy of the source. They then work under any runner, compiler or bundler, and in any
// process that the tests start, with no source map to follow and nothing to install.

import { asCall, BLOCKS, isFunction } from "../../judge/syntax/code/forms.ts";
import { type Family, familyOf, languageOf } from "../../syntax/languages.ts";
import { replaceRanges } from "../../syntax/replacements.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { isDirective, type SourceFile, type Statement } from "./statements.ts";

/** Each line of the log is "FILE STATEMENT TEST". This number stands for "the file was loaded", and for "no test". */
export const NONE = -1;

interface Insertion {
  at: number;
  text: string;
  closes?: true;
}

const DEFINES_A_TEST = /^(\w+\.)?(test|it|specify)\b/;

/** Defines the function that a file's probes call. It logs a statement once for each test that runs it. */
const RECORDERS: Record<Family, (name: string, file: number, log: string) => string> = {
  script: (name, file, log) => `
function ${name}(statement) {
  var seen = ${name}.seen || (${name}.seen = {});
  var test = globalThis.__fairgreenTest === undefined ? ${NONE} : globalThis.__fairgreenTest;
  if (seen[statement] === test) return;
  seen[statement] = test;
  try {
    globalThis.process.getBuiltinModule("fs").appendFileSync(${log}, "${file} " + statement + " " + test + "\\n");
  } catch (unavailable) {}
}
${name}(${NONE});
`,
  python: (name, file, log) => `
def ${name}(statement, seen={}, sys=__import__("sys"), open=__import__("io").open):
    test = sys.__dict__.get("_fairgreen_test", ${NONE})
    if seen.get(statement) != test:
        seen[statement] = test
        with open(${log}, "a") as log:
            log.write("${file} %d %d\\n" % (statement, test))
${name}(${NONE})
`,
};

/** Insertions come outermost first. Where several meet, the inner bracket closes first and opens last. */
function inserted(text: string, insertions: Insertion[]): string {
  const ordered = [
    ...insertions.filter(({ closes }) => closes).reverse(),
    ...insertions.filter(({ closes }) => !closes),
  ];
  return replaceRanges(
    text,
    ordered.map(({ at, text }) => ({ start: at, end: at, text })),
  );
}

/** Has `code` run just before a node. In Python it must give None. */
function before(file: SourceFile, { node, form }: Pick<Statement, "node" | "form">, code: string): Insertion[] {
  const isPython = familyOf(file.path) === "python";
  const around = (opening: string, closing: string): Insertion[] => [
    { at: node.start, text: opening },
    { at: node.end, text: closing, closes: true },
  ];
  if (form === "expression") return isPython ? around(`(${code} or (`, "))") : around(`(${code}, `, ")");
  if (form === "bare") return around(`{${code};`, "}");
  const margin = isPython ? file.text.slice(file.text.lastIndexOf("\n", node.start) + 1, node.start) : null;
  // Python's compound statements must start a line.
  return [{ at: node.start, text: margin?.trim() === "" ? `${code}\n${margin}` : `${code};` }];
}

/** Python's recorder must be defined before it is called, and after the docstring and `from __future__`. */
function pythonRecorderPlace(root: Tree): number {
  const first = partsOf(root).find((node) => !isDirective(node) && node.kind !== "future_import_statement");
  return first?.start ?? root.end;
}

/** The file with a probe in each statement of its functions. Without `parsed`, it only logs that it was loaded. */
export function withProbes(
  file: SourceFile,
  { id, log }: { id: number; log: string },
  parsed?: { root: Tree; statements: Statement[] },
): string {
  const family = familyOf(file.path) ?? "script";
  const name = `_fairgreen_probe_${id}`;
  const recorder = RECORDERS[family](name, id, JSON.stringify(log));
  const probes = (parsed?.statements ?? [])
    .filter(({ inFunction }) => inFunction)
    .flatMap((statement) => before(file, statement, `${name}(${statement.index})`));
  if (family === "python") {
    const at = parsed ? pythonRecorderPlace(parsed.root) : file.text.length;
    return inserted(file.text, [{ at, text: recorder }, ...probes]);
  }
  const top = /^\uFEFF?(#!.*\r?\n)?/.exec(file.text)?.[0].length ?? 0;
  return inserted(file.text, [{ at: top, text: "// @ts-nocheck\n" }, ...probes]) + recorder;
}

export function testFunctionsIn(root: Tree): Tree[] {
  return descendantsOf(root).filter((node) => {
    if (node.kind === "function_definition") return fieldOf(node, "name")?.text.startsWith("test");
    const call = isFunction(node) && node.parent?.parent ? asCall(node.parent.parent) : null;
    return call && DEFINES_A_TEST.test(call.callee.text);
  });
}

/** A test file in which each test says that it has begun. That tells tests apart where a runner cannot select one. */
export function withTestMarks(file: SourceFile, tests: { id: number; node: Tree }[]): string {
  const language = languageOf(file.path);
  const global = language === "javascript" ? "globalThis" : "(globalThis as any)";
  const marks = tests.flatMap(({ id, node }) => {
    const body = fieldOf(node, "body");
    if (!body) return [];
    const code =
      language === "python" ? `__import__("sys")._fairgreen_test = ${id}` : `void (${global}.__fairgreenTest = ${id})`;
    if (!BLOCKS.has(body.kind)) return before(file, { node: body, form: "expression" }, code);
    const first = partsOf(body).find((statement) => !isDirective(statement));
    return first ? before(file, { node: first, form: "statement" }, code) : [];
  });
  return inserted(file.text, marks);
}
