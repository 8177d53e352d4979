import { expect, test } from "vitest";
import { passedByHand } from "../../src/suites/by-hand.ts";
import { conclude } from "../../src/suites/conclude.ts";
import { roomWith } from "./room.ts";

const outline = ({ tests, doubt }) =>
  doubt?.cause ?? tests.map(({ status, failure }) => failure?.kind ?? status).join(" ");
const PASSING = { "a.test.js": 'require("node:test")("passes", () => {});' };

test("a step around the runner can fail the suite, and cannot pass it", async () => {
  const { run } = await roomWith({
    ...PASSING,
    "b.js": 'require("node:test")("fails", () => { throw new Error(); });',
  });
  const cases = [
    ["mkdir -p made && cd made && fairgreen-runner", "passed"],
    ["false && fairgreen-runner", "build"],
    ["no-such-wrapper fairgreen-runner", "no-start"],
    ["true || fairgreen-runner", "no-start"],
    ["fairgreen-runner && false", "error passed"],
  ];
  for (const [around, expected] of cases) {
    expect([around, outline(await run({ runner: "node", around }))]).toEqual([around, expected]);
  }
  expect(outline(await run({ runner: "node", args: ["b.js"], around: "fairgreen-runner; true" }))).toBe("error");
  expect(outline(await run({ runner: "command", command: "false", around: "fairgreen-runner; true" }))).toBe("exit");
  // A floor on coverage is the usual cause, and a part of the tests cannot meet it.
  expect(outline(await run({ runner: "node", around: "fairgreen-runner && false" }, { files: ["a.test.js"] }))).toBe(
    "passed",
  );
});

test("a suite gets what npm would tell its script", async () => {
  const { run } = await roomWith({
    "package.json": '{"version":"1.2.3"}',
    ".npmrc": 'node-options = "--no-warnings"\r\n',
  });
  const { output } = await run({ runner: "command", command: "echo $npm_package_version $NODE_OPTIONS" });
  expect(output).toBe("1.2.3 --no-warnings\n");
});

test("npm's script-shell runs the commands, also inside an around", async () => {
  const { run } = await roomWith({ "package.json": "{}", ".npmrc": "script-shell=/opt/elsewhere/bash" });
  const suite = {
    runner: "command",
    setup: "echo {a,b}",
    around: "echo {c,d}; fairgreen-runner",
    command: "echo {e,f}",
  };
  expect((await run(suite)).output).toBe("a b\nc d\ne f\n");
});

test("a command is judged by its exit code, and its complaints lead to the source", async () => {
  const { run } = await roomWith({ "src/a.ts": "", "src/b.js": "" });
  const outcome = (command) => run({ runner: "command", command });
  expect(outline(await outcome("echo not ok"))).toBe("passed");
  expect(outline(await outcome("no-such-program"))).toBe("no-start");
  expect(outline(await outcome("kill -9 $$"))).not.toBe("passed");
  const { tests } = await outcome("printf 'src/a.ts(3,7): error\\n\\nsrc/b.js\\n  9:1  error  no-undef\\n'; exit 2");
  expect(tests[0].failure).toMatchObject({ file: "src/a.ts", line: 3, stack: [{ file: "src/b.js", line: 9 }, {}] });
});

test("Jest's floor on coverage fails the full run and no part of it, and its tests get the script's colours", async () => {
  const { run } = await roomWith({
    "package.json": JSON.stringify({
      jest: { collectCoverage: true, coverageThreshold: { global: { functions: 100 } } },
    }),
    "lib.js": "exports.one = () => 1;\nexports.two = () => 2;",
    "lib.test.js":
      'if (process.argv.includes("--ci")) throw new Error("It sees our arguments.");\n' +
      'test("one", () => expect(require("picocolors").red(require("./lib.js").one())).toBe("\\x1b[31m1\\x1b[39m"));',
  });
  const suite = { runner: "jest", env: { FORCE_COLOR: "1" } };
  expect((await run(suite)).tests).toMatchObject([
    { standIn: true, failure: { message: expect.stringContaining("Coverage for functions (50%)") } },
    { status: "passed" },
  ]);
  expect(outline(await run(suite, { files: ["lib.test.js"] }))).toBe("passed");
});

test.for([
  ["ERROR: Coverage for lines (50%) does not meet global threshold (90%)", true],
  ['Jest: Coverage for functions (50%) does not meet "global" threshold (100%)', true],
  ["ℹ Error: 50.00% line coverage does not meet threshold of 100%.", true],
  ["FAIL Required test coverage of 100% not reached. Total coverage: 80.00%", true],
  ["ERROR: Coverage failure: total of 80 is less than fail-under=100", true],
  ["# ERROR: incomplete branches coverage (50%)", true],
  ["Segmentation fault", false],
])("tests pass, the runner fails, and it says %j", ([output, isFloor]) => {
  const report = { cases: [{ file: "a", name: "a", status: "passed" }], openFiles: [], firstSeenAt: 0, complete: true };
  const ended = (isFull) => {
    const result = { end: "exited", exitCode: 1, output: `...\n${output}\n`, durationMs: 1 };
    const { cases, doubt } = conclude(report, { result, endedAt: 1, timeoutMs: 1, bail: false, isFull });
    return doubt?.cause ?? cases.at(-1).status;
  };
  expect([ended(true), ended(false)]).toEqual(isFloor ? ["failed", "passed"] : ["disagreement", "disagreement"]);
});

test("under failOnFlakyTests, a pass on Playwright's retry is a failure", async () => {
  const { run } = await roomWith({
    "playwright.config.js": "module.exports = { retries: 1, failOnFlakyTests: true };",
    "a.spec.js":
      'const { test, expect } = require("@playwright/test");\ntest("late", ({}, { retry }) => expect(retry).toBe(1));',
  });
  expect(await run({ runner: "playwright" })).toMatchObject({
    doubt: null,
    tests: [{ name: "late", status: "failed" }],
  });
});

test.for([
  [["vitest"], " Test Files  1 passed (1)\n      Tests  1 failed | 12 passed (13)", 12],
  [["jest", "command"], "Test Suites: 2 passed, 2 total\nTests:       1 skipped, 7 passed, 8 total", 7],
  [["pytest"], "======== 1 failed, 297 passed, 2 skipped in 0.52s ========", 297],
  [["go"], "--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n--- SKIP: TestC (0.00s)", 2],
  [["cargo"], "test result: ok. 3 passed; 0 failed\ntest result: ok. 4 passed; 0 failed", 7],
  [
    ["maven"],
    "Tests run: 9, Failures: 0, Errors: 0, Skipped: 1, Time elapsed: 1 s\n[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 1",
    8,
  ],
  [["tap", "node"], "  5 passing (9ms)\n# pass 2", 7],
  [["tap", "node"], "# pass  40\n# pass 2", null],
])("by hand, %j print %j", ([runners, output, passed]) => {
  expect(passedByHand(runners, output)).toBe(passed);
});
