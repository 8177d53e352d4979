// Compares the check after a model's turn with a run of all tests, on 200 test files. Run after a build.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { judgeContext, openProject } from "../src/app/project.ts";
import { writeAtomically } from "../src/base/files.ts";
import { resolveContract } from "../src/contract/contract.ts";
import { checkTree } from "../src/fix/model/target-check.ts";
import { replay } from "../src/judge/replay.ts";
import { testsOf } from "../src/judge/roll-call.ts";
import { withText } from "../src/repo/trees.ts";
import { probeSandbox } from "../src/sandbox/isolation.ts";

const FILES = 200;
/** Modules import one another in chains of this length, so a change to the first affects this many test files. */
const CHAIN = 5;
const MAX_SHARE = 0.25;
const runner = process.argv[2] === "vitest" ? "vitest" : "node";

function writeProject(root: string): void {
  const write = (file: string, text: string): void => writeAtomically(path.join(root, file), text);
  for (let n = 0; n < FILES; n++) {
    const source = n % CHAIN ? `export { value } from "./m${n - 1}.js";` : `export const value = ${n ? 1 : 0};`;
    write(`src/m${n}.js`, source);
    const head = `import { test } from "${runner === "node" ? "node:test" : runner}";`;
    const body = `test("m${n}", () => { if (value !== 1) throw new Error("wrong"); });`;
    write(`test/m${n}.test.js`, `${head}\nimport { value } from "../src/m${n}.js";\n${body}\n`);
  }
  write("package.json", '{ "type": "module" }');
  write("fairgreen.yaml", `suites: { unit: { runner: ${runner} } }`);
  if (runner === "vitest") fs.symlinkSync(path.resolve("node_modules"), path.join(root, "node_modules"));
  execFileSync("git", ["init", "-q", root]);
}

async function timed<T>(job: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await job(), (performance.now() - start) / 1000];
}

const root = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-"));
try {
  writeProject(root);
  const quiet = (): void => {};
  const state = await openProject(root);
  const from = { cwd: root, signal: new AbortController().signal, progress: quiet, say: quiet };
  const context = judgeContext(state, await resolveContract(state), await probeSandbox(), from);
  const [{ runs }, whole] = await timed(() => replay(context, state.tree, context.contract.suites));
  const targets = testsOf(runs).filter(({ status }) => status === "failed");
  const task = { context, runs, targets, tree: state.tree, inTurn: <T>(job: () => Promise<T>): Promise<T> => job() };
  const fixed = await withText(state.repo, state.tree, "src/m0.js", "export const value = 1;");
  const [{ passed }, turn] = await timed(() => checkTree(task, fixed, "affected"));
  const share = `${((100 * turn) / whole).toFixed(1)}%`;
  console.log(
    `${runner}: ${testsOf(runs).length} tests in ${whole.toFixed(1)} s; the check in ${turn.toFixed(1)} s, ${share}`,
  );
  if (!passed || targets.length !== CHAIN || turn > MAX_SHARE * whole) process.exitCode = 1;
} finally {
  fs.rmSync(root, { recursive: true, force: true });
}
