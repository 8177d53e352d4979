import type { RunnerName } from "../../config/suite-schema.ts";
import { familyOf } from "../../syntax/languages.ts";

/** False claims, in the ways that tests make theirs. Each becomes a test of its own, and each must fail. */
const CLAIMS = {
  assert: [
    "assert.ok(false)",
    "assert.equal(1, 2)",
    'assert.strictEqual("a", "b")',
    "assert.deepStrictEqual({ a: [1] }, { a: [2] })",
  ],
  expect: ["expect(1).toBe(2)", 'expect("a").toEqual("b")', "expect({ a: [1] }).toStrictEqual({ a: [2] })"],
  tap: ["t.ok(false)", "t.equal(1, 2)", "t.same({ a: [1] }, { a: [2] })"],
  python: ["assert False", "assert [1] == [2]", 'assert 1.0 == __import__("pytest").approx(1.001)'],
  unittest: ["self.assertEqual(1, 2)", "self.assertTrue(False)"],
};

export interface Canaries {
  code: string;
  /** The claim that each canary makes, by its name. */
  claims: Map<string, string>;
}

export function usesImports(text: string): boolean {
  return /^\s*import\s+[\w{*"']/m.test(text);
}

function load(text: string, name: string, module: string): string {
  return usesImports(text) ? `import ${name} from "${module}";` : `const ${name} = require("${module}");`;
}

type Writer = { head: string; claims: string[]; test(name: string, claim: string): string };

function pythonWriter(runner: RunnerName, text: string, id: string): Writer {
  if (runner === "pytest" && !/\bTestCase\b/.test(text)) {
    return { head: "", claims: CLAIMS.python, test: (name, claim) => `def ${name}():\n    ${claim}\n` };
  }
  const head = `class Test${id}(__import__("unittest").TestCase):`;
  return { head, claims: CLAIMS.unittest, test: (name, claim) => `    def ${name}(self):\n        ${claim}\n` };
}

function scriptWriter(runner: RunnerName, text: string, id: string): Writer | null {
  const tapLibrary = /["'](tape?)["']/.exec(text)?.[1];
  const withAssert = (declare: string): Writer => {
    const module = /["']((?:node:)?assert\/strict)["']/.exec(text)?.[1] ?? "node:assert";
    const test = (name: string, claim: string): string => `${declare}("${name}", () => { ${id}${claim}; });`;
    return { head: load(text, `${id}assert`, module), claims: CLAIMS.assert, test };
  };
  if (runner === "vitest") {
    const head = `import { expect as ${id}expect, test as ${id}test } from "vitest";`;
    return { head, claims: CLAIMS.expect, test: (name, claim) => `${id}test("${name}", () => { ${id}${claim}; });` };
  }
  if (runner === "jest") {
    return { head: "", claims: CLAIMS.expect, test: (name, claim) => `test("${name}", () => { ${claim}; });` };
  }
  if (runner === "node" || text.includes("node:test")) {
    const writer = withAssert(`${id}test`);
    return { ...writer, head: `${writer.head} ${load(text, `${id}test`, "node:test")}` };
  }
  if (tapLibrary) {
    const test = (name: string, claim: string): string => `${id}tap.test("${name}", (t) => { ${claim}; t.end(); });`;
    return { head: load(text, `${id}tap`, tapLibrary), claims: CLAIMS.tap, test };
  }
  return /^\s*(describe|it)\(/m.test(text) ? withAssert("it") : null;
}

/** Tests to add at the end of a test file, in that file's own framework. Null if the framework is not known. */
export function canariesFor(runner: RunnerName, file: string, text: string, seed: string): Canaries | null {
  // Named after the patch, so that no patch can know the name.
  const id = `x${seed.slice(0, 10)}`;
  const family = familyOf(file);
  const writer = family && (family === "python" ? pythonWriter(runner, text, id) : scriptWriter(runner, text, id));
  if (!writer) return null;
  const claims = new Map(writer.claims.map((claim, index) => [`test_${id}_${index}`, claim]));
  const lines = [writer.head, ...[...claims].map(([name, claim]) => writer.test(name, claim))];
  const unchecked = family === "python" ? lines : lines.map((line) => `// @ts-ignore\n${line}`);
  return { code: `\n\n${unchecked.join("\n")}\n`, claims };
}
