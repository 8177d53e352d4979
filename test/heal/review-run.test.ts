// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code
import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";

const times = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("\n");
const HEAD = 'const { greet, item, total } = require("../src/shop.cjs");\n';

test("one rename across 20 tests and one new field across 10 snapshots are two items, one approval and one verify run", {
  timeout: 900_000,
}, async () => {
  const greetings = times(10, (n) => `test("greets ${n}", () => expect(greet("No. ${n}")).toBe("Hello, No. ${n}"));`);
  const project = makeProject(
    {
      "package.json": "{}",
      "fairgreen.yaml": "suites: { unit: { runner: jest, args: [--runInBand] } }",
      "src/shop.cjs": [
        "exports.greet = (name) => `Hello, ${name}`;",
        "exports.item = (id) => ({ id });",
        "exports.total = () => 12;\n",
      ].join("\n\n"),
      "test/a.test.js": `${HEAD}${greetings}\n`,
      "test/b.test.js": `${HEAD}${greetings}\n`,
      "test/items.test.js": `${HEAD}${times(10, (n) => `test("item ${n}", () => expect(item(${n})).toMatchSnapshot());`)}\n`,
      "test/__snapshots__/items.test.js.snap": `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n${times(10, (n) => `\nexports[\`item ${n} 1\`] = \`\n{\n  "id": ${n},\n}\n\`;`)}\n`,
      "test/total.test.js": `${HEAD}test("adds up", () => expect(total()).toBe(12));\n`,
    },
    { runners: true },
  );
  project.replace("src/shop.cjs", "Hello", "Welcome");
  project.git("commit", "-qam", "Greet more warmly");
  project.replace("src/shop.cjs", "({ id })", "({ id, rank: id + 1 })");
  project.replace("src/shop.cjs", "12", "13");
  project.commit();
  const run = await project.json("run");

  const { items, unhealed } = await project.json("heal", "draft", run.id);
  expect(items.map(({ tests }) => tests.length).sort()).toEqual([10, 20]);
  const sorted = items.toSorted((one, other) => other.tests.length - one.tests.length);
  expect(sorted).toMatchObject([
    {
      isDraft: true,
      state: "awaiting-review",
      tests: { length: 20 },
      review: { productChanges: [{ subject: "Greet more warmly", hunk: expect.stringContaining("+exports.greet") }] },
    },
    { isDraft: true, state: "awaiting-review", tests: { length: 10 }, proposal: { proposer: "snapshots" } },
  ]);
  expect(unhealed).toMatchObject([{ title: "adds up", reason: expect.stringContaining("Nothing says") }]);
  expect(project.git("status", "--porcelain")).toBe("");
  expect((await project.json("heal", "list")).campaigns).toEqual([]);

  const { campaigns, exit } = await project.json("heal", "approve", "--run", run.id, "--reason", "both were meant");
  expect([exit, ...campaigns.map(({ state }) => state)]).toEqual([0, "verified", "verified"]);
  const { runs } = await project.json("runs");
  expect(runs).toMatchObject([{ source: "heal", tests: { total: 30, passed: 30 } }, { id: run.id }]);
  const actions = (await project.json("log", "audit", "--limit", "100")).entries.map(({ action }) => action);
  const count = (action) => actions.filter((each) => each === action).length;
  expect(["triage maintenance", "heal approve"].map(count)).toEqual([30, 2]);
  expect((await project.json("clusters")).clusters).toMatchObject([{ title: "adds up", label: null }]);
});
