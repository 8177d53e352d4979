// Probes are written into a copy of the source. They then work under any runner, compiler or bundler, and in any
// process that the tests start, with no source map to follow and nothing to install.

import { interpretedOf } from "../../languages/languages.ts";
import { around, type Insertion, isDirective } from "../../languages/rewrites.ts";
import { BLOCKS } from "../../syntax/forms.ts";
import { replaceRanges } from "../../syntax/replacements.ts";
import { fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { SourceFile, Statement } from "./statements.ts";

/** Insertions come outermost first. Where several meet, the inner bracket closes first and opens last. */
function inserted(text: string, insertions: Insertion[]): string {
  const ordered = [
    ...insertions.filter(({ closes }) => closes).reverse(),
    ...insertions.filter(({ closes }) => !closes),
  ];
  const ranges = ordered.map(({ at, text }) => ({ start: at, end: at, text }));
  return replaceRanges(text, ranges);
}

/** Has `code` run just before a node. */
function before(file: SourceFile, { node, form }: Pick<Statement, "node" | "form">, code: string): Insertion[] {
  const coverage = interpretedOf(file.path)?.coverage;
  if (!coverage) return [];
  if (form === "expression") return coverage.beforeExpression(node, code);
  if (form === "bare") return around(node, `{${code};`, "}");
  return [{ at: node.start, text: coverage.beforeStatement(node, code, file.text) }];
}

/** The file with a probe in each statement of its functions. Without `parsed`, it only logs that it was loaded. */
export function withProbes(
  file: SourceFile,
  { id, log }: { id: number; log: string },
  parsed?: { root: Tree; statements: Statement[] },
): string {
  const coverage = interpretedOf(file.path)?.coverage;
  if (!coverage) return file.text;
  const name = `_fairgreen_probe_${id}`;
  const recorder = coverage.recorder(name, id, JSON.stringify(log));
  const probes = (parsed?.statements ?? [])
    .filter(({ inFunction }) => inFunction)
    .flatMap((statement) => before(file, statement, `${name}(${statement.index})`));
  const { first, last } = coverage.place(recorder, file.text, parsed?.root);
  return inserted(file.text, [first, ...probes]) + last;
}

/** A test file in which each test says that it has begun. That tells tests apart where a runner cannot select one. */
export function withTestMarks(file: SourceFile, tests: { id: number; node: Tree }[]): string {
  const coverage = interpretedOf(file.path)?.coverage;
  const marks = tests.flatMap(({ id, node }) => {
    const body = fieldOf(node, "body");
    if (!body || !coverage) return [];
    const code = coverage.testMark(id, file.path);
    if (!BLOCKS.has(body.kind)) return before(file, { node: body, form: "expression" }, code);
    const first = partsOf(body).find((statement) => !isDirective(statement));
    return first ? before(file, { node: first, form: "statement" }, code) : [];
  });
  return inserted(file.text, marks);
}
