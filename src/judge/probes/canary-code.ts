import type { RunnerName } from "../../config/suite-schema.ts";
import { type GrammarKey, grammarOf } from "../../syntax/languages.ts";
import { type CanaryWriter, goWriter, javaWriter, rustWriter } from "./compiled-canaries.ts";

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

interface Canaries {
  /** The test file with the canaries in it. */
  text: string;
  /** The claim that each canary makes, by its name. */
  claims: Map<string, string>;
}

export function usesImports(text: string): boolean {
  return /^\s*import\s+[\w{*"']/m.test(text);
}

function load(text: string, name: string, module: string): string {
  return usesImports(text) ? `import ${name} from "${module}";` : `const ${name} = require("${module}");`;
}

function pythonWriter(runner: RunnerName, text: string, id: string): CanaryWriter {
  if (runner === "pytest" && !/\bTestCase\b/.test(text)) {
    return { head: "", claims: CLAIMS.python, test: (name, claim) => `def ${name}():\n    ${claim}\n` };
  }
  const head = `class Test${id}(__import__("unittest").TestCase):`;
  return { head, claims: CLAIMS.unittest, test: (name, claim) => `    def ${name}(self):\n        ${claim}\n` };
}

function scriptWriter(runner: RunnerName, text: string, id: string): CanaryWriter | null {
  const tapLibrary = /["'](tape?)["']/.exec(text)?.[1];
  const withAssert = (declare: string): CanaryWriter => {
    const module = /["']((?:node:)?assert\/strict)["']/.exec(text)?.[1] ?? "node:assert";
    const test = (name: string, claim: string): string => `${declare}("${name}", () => { ${id}${claim}; });`;
    return { head: load(text, `${id}assert`, module), claims: CLAIMS.assert, test };
  };
  // A file's hooks may need the fixtures of its own `test`.
  const hasOwnTest = runner === "playwright" && /^\s*test[.(]/m.test(text) && /\bexpect[.(]/.test(text);
  if (runner === "vitest" || (runner === "playwright" && !hasOwnTest)) {
    const module = runner === "vitest" ? runner : "@playwright/test";
    const head =
      runner === "vitest" || usesImports(text)
        ? `import { expect as ${id}expect, test as ${id}test } from "${module}";`
        : `const { expect: ${id}expect, test: ${id}test } = require("${module}");`;
    return { head, claims: CLAIMS.expect, test: (name, claim) => `${id}test("${name}", () => { ${id}${claim}; });` };
  }
  if (runner === "jest" || hasOwnTest) {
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

const WRITERS: Record<GrammarKey, (runner: RunnerName, text: string, id: string) => CanaryWriter | null> = {
  script: scriptWriter,
  python: pythonWriter,
  go: (_, text) => goWriter(text),
  rust: rustWriter,
  java: (_, text) => javaWriter(text),
};

/** Tests to add at the end of a test file, in that file's own framework. Null if the framework is not known. */
export function canariesFor(runner: RunnerName, file: string, text: string, seed: string): Canaries | null {
  // Named after the patch, so that no patch can know the name.
  const id = `x${seed.slice(0, 10)}`;
  const grammar = grammarOf(file);
  const writer = grammar && WRITERS[grammar](runner, text, id);
  if (!writer) return null;
  const claims = new Map(writer.claims.map((claim, index) => [`test_${id}_${index}`, claim]));
  const lines = [writer.head, ...[...claims].map(([name, claim]) => writer.test(name, claim))];
  const unchecked = grammar === "script" ? lines.map((line) => `// @ts-ignore\n${line}`) : lines;
  // Java's tests belong inside the class.
  const at = grammar === "java" ? text.lastIndexOf("}") : text.length;
  return { text: `${text.slice(0, at)}\n\n${unchecked.join("\n")}\n${text.slice(at)}`, claims };
}
