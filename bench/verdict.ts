// A verdict on a source file that was just edited, beside the bare test command.
import fs from "node:fs";
import path from "node:path";
import { compare, FAIRGREEN, printRatio, run, timed } from "./measure.ts";
import { nodeProject, TESTS } from "./node-project.ts";

for (const [figure, otherFiles, most] of [
  [`A verdict on ${TESTS} tests`, 0, 1.5],
  ["The same among 50,000 files", 50_000, 3],
] as const) {
  const root = nodeProject(otherFiles);
  const tests = fs.readdirSync(path.join(root, "test")).map((name) => `test/${name}`);
  let edits = 0;
  const judge = (): void => {
    fs.appendFileSync(path.join(root, "src/times1.js"), `export const added${edits++} = null;\n`);
    const record = JSON.parse(run(root, [...FAIRGREEN, "run", "--json"]).stdout);
    if (record.tests.passed !== TESTS) throw new Error(`Only ${record.tests.passed} tests passed.`);
  };
  const comparison = await compare(
    7,
    () => timed(judge),
    () => timed(() => run(root, [process.execPath, "--test", ...tests])),
  );
  printRatio(figure, "`node --test`", comparison, most);
}
