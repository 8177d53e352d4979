import { expect, test } from "vitest";
import { triedLines } from "../../src/cli/commands/tried.ts";
import { harmOf } from "../../src/commands/own-commands.ts";
import { loadedBy } from "../../src/contract/unrun-files.ts";
import { keepSnapshotsByDefault } from "../../src/runners/playwright/internals.ts";
import { snapshotOptions } from "../../src/runners/playwright/plan.ts";

test.each([
  ["1.41.1", false, []],
  ["1.49.0", true, ["--update-snapshots"]],
  ["1.50.0", false, ["--update-snapshots=none"]],
  ["1.100.0", false, ["--update-snapshots=none"]],
  [undefined, true, ["--update-source-method=overwrite", "--update-snapshots=changed"]],
])("Playwright %s, asked to update snapshots: %s", (version, updates, options) => {
  expect(snapshotOptions(version, updates)).toEqual(options);
});

test.each([
  [undefined, "none"],
  ["all", "all"],
])("where Playwright's command line says %s of snapshots, its workers hear %s", (given, heard) => {
  const configCLIOverrides = { updateSnapshots: given };
  keepSnapshotsByDefault({ [Symbol("internal")]: { configCLIOverrides } });
  expect(configCLIOverrides.updateSnapshots).toBe(heard);
});

test.each([
  [null, false, /so does `npm test` in the same clean room/],
  ["jest is not installed.", false, /^unit: jest is not installed\.$/],
  ["The runner exited.", true, /`npm test` passes, and the suites do not/],
])("what `init` says last of a suite with the problem %s, where the script passes: %s", (problem, passes, said) => {
  const suites = [{ name: "unit", problem, tests: { total: 1, passed: 0, failed: 1, skipped: 0 } }];
  const own = { command: "npm test", cwd: ".", suites: ["unit"], passes, passed: null, inRoom: { passes: false } };
  expect(triedLines({ suites, ownCommands: [own], isCutShort: false }).at(-1)).toMatch(said);
});

test.each([
  ['import "./basic/test.mjs";', true],
  ["require('./basic')", true],
  ['// import "./basic/test.mjs";', false],
  ['if (slow) require("./basic/test.mjs");', false],
])("after %s, the test below is run: %s", async (text, isRun) => {
  const texts = { "test/test.mjs": text, "test/basic/index.js": 'import "../test.mjs";\nimport "./test.mjs";' };
  const read = async (files) => new Map(Object.entries(texts).filter(([file]) => files.includes(file)));
  expect((await loadedBy(["test/test.mjs"], read)).has("test/basic/test.mjs")).toBe(isRun);
});
test.each([
  [true, "9 tests. The runner itself counts 11, as under `npm test`."],
  [false, "9 tests, but 11 under `npm test`. Check the suites' `args`."],
])("another count is blamed on the suites unless the runner's summaries agree: %s", (summariesAgree, said) => {
  const inRoom = { passes: true, passed: 9 };
  const own = { command: "npm test", cwd: ".", suites: [], passes: true, passed: 11, inRoom, summariesAgree };
  expect(triedLines({ suites: [], ownCommands: [own], isCutShort: false })).toEqual([said]);
});

test.each([
  ["playwright test --ui", true],
  ["playwright test e2e --headed", true],
  ["jest --watchAll", true],
  ["jest --watchAll=false", false],
  ["mocha --ui tdd", false],
])("whether `%s` waits for a person, and so is not run to compare with", (command, waits) => {
  expect(harmOf(command)).toEqual(waits ? expect.stringContaining("waits for a person") : null);
});
