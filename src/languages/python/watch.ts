import { partsOf, type Tree } from "../../syntax/tree.ts";
import { add, around, type Coverage, isDirective, NONE, type Rewrites, type WatchedCode } from "../rewrites.ts";
import { switches } from "./switches.ts";

export function watch(root: Tree, { sites, guards }: WatchedCode, runtimeFolder: string): Rewrites {
  const rewrites: Rewrites = new Map();
  for (const [node, id] of guards) add(rewrites, node, (text) => `(_fairgreen_.guard(${id}, (${text})))`);
  const mustLead = (node: Tree): boolean => node.kind === "future_import_statement" || /^[rR]?["']/.test(node.text);
  const first = partsOf(root).find((node) => !mustLead(node));
  if (!first) return rewrites;
  const load = `__import__("sys").path.append(${JSON.stringify(runtimeFolder)})\nimport fairgreen_narrowness as _fairgreen_`;
  add(rewrites, first, (text) => `${load}\n${text}`);
  const watching = `_fairgreen_.watch(globals(), ${JSON.stringify(Object.fromEntries(sites))})`;
  add(rewrites, root, (text) => `${text}\n${watching}\n`);
  return rewrites;
}

export const coverage: Coverage = {
  recorder: (name, file, log) => `
def ${name}(statement, seen={}, sys=__import__("sys"), open=__import__("io").open):
    test = sys.__dict__.get("_fairgreen_test", ${NONE})
    if seen.get(statement) != test:
        seen[statement] = test
        with open(${log}, "a") as log:
            log.write("${file} %d %d\\n" % (statement, test))
${name}(${NONE})
`,
  // It must be defined before it is called, and after the docstring and `from __future__`.
  place(recorder, text, root) {
    const first = root && partsOf(root).find((node) => !isDirective(node) && node.kind !== "future_import_statement");
    return { first: { at: first?.start ?? root?.end ?? text.length, text: recorder }, last: "" };
  },
  beforeExpression: (node, code) => around(node, `(${code} or (`, "))"),
  beforeStatement({ start }, code, text) {
    const margin = text.slice(text.lastIndexOf("\n", start) + 1, start);
    // A compound statement must start a line.
    return margin.trim() === "" ? `${code}\n${margin}` : `${code};`;
  },
  testMark: (id) => `__import__("sys")._fairgreen_test = ${id}`,
  switches,
};
