import { expect, test } from "vitest";
import { makeProject } from "./support/project.ts";

test("a TAP producer that exits right after a long report is read to its end", async () => {
  const project = makeProject({
    "fairgreen.yaml": "suites:\n  unit: { runner: tap, command: node test/long.js }\n",
    "test/long.js": `for (let n = 1; n <= 2; n++) console.log(\`\${"noise\\n".repeat(200_000)}ok \${n} point \${n}\`);
console.log("1..2");
process.exit(0);`,
  });

  expect(await project.json("run")).toMatchObject({ verdict: "green", tests: { passed: 2 } });
});
