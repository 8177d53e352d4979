// Compares the cold check after a model's turn with a run of all tests, on 200 test files.
import fs from "node:fs";
import path from "node:path";
import { packageRoot } from "../src/base/install.ts";
import { checkTree } from "../src/fix/checks/target-check.ts";
import { withText } from "../src/repo/trees.ts";
import { fixTaskOf } from "./fix-task.ts";
import { makeProject, timed } from "./measure.ts";

const FILES = 200;
/** Modules import one another in chains of this length, so a change to the first affects this many test files. */
const CHAIN = 5;
const MAX_SHARE = 0.25;
const runner = process.argv[2] === "vitest" ? "vitest" : "node";

const files: Record<string, string> = {
  "package.json": '{ "type": "module" }',
  "fairgreen.yaml": `suites: { unit: { runner: ${runner} } }`,
};
for (let n = 0; n < FILES; n++) {
  files[`src/m${n}.js`] = n % CHAIN ? `export { value } from "./m${n - 1}.js";` : `export const value = ${n ? 1 : 0};`;
  const head = `import { test } from "${runner === "node" ? "node:test" : runner}";`;
  const body = `test("m${n}", () => { if (value !== 1) throw new Error("wrong"); });`;
  files[`test/m${n}.test.js`] = `${head}\nimport { value } from "../src/m${n}.js";\n${body}\n`;
}
const root = makeProject(files);
if (runner === "vitest") fs.symlinkSync(path.join(packageRoot, "node_modules"), path.join(root, "node_modules"));

const task = await fixTaskOf(root);
const whole = task.runs[0]?.durationMs ?? 0;
const fixed = await withText(task.context.repo, task.tree, "src/m0.js", "export const value = 1;");
const turn = await timed(async () => {
  const { passed, details } = await checkTree(task, fixed, "affected");
  if (!passed || task.targets.length !== CHAIN) throw new Error(details);
});
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
console.log(
  `${runner}: all tests in ${seconds(whole)}; the check in ${seconds(turn)}, ${((100 * turn) / whole).toFixed(1)}%`,
);
if (turn > MAX_SHARE * whole) process.exitCode = 1;
