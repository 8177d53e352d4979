import picomatch from "picomatch";
import { beforeEach, describe, expect, test } from "vitest";
import { suiteSchema } from "../../src/config/suite-schema.ts";
import { steeringMatcher } from "../../src/contract/suites.ts";
import { canariesFor } from "../../src/judge/probes/canary-code.ts";
import { runnerOf } from "../../src/runners/runners.ts";
import { need } from "../support/programs.ts";
import { DIALECTS } from "./dialects.ts";
import { roomWith } from "./room.ts";

const statuses = (run) => run.tests.map(({ status }) => status);
const failures = (run) => run.tests.filter(({ status }) => status === "failed").map(({ failure }) => failure);

/** A file by which each runner could be told to leave tests out. Go has none. */
const CONFIGS = {
  node: ".npmrc",
  vitest: "vitest.config.mjs",
  jest: "jest.config.js",
  mocha: ".mocharc.json",
  bun: "bunfig.toml",
  ruby: ".rspec",
  tap: ".taprc",
  junit: ".npmrc",
  pytest: "pytest.ini",
  unittest: "sitecustomize.py",
  django: "sitecustomize.py",
  go: null,
  cargo: ".cargo/config.toml",
  maven: ".mvn/maven.config",
  gradle: "gradle/wrapper/gradle-wrapper.properties",
};

describe.each(Object.entries(DIALECTS))("%s", (runner, say) => {
  const file = say.fileName("sum");
  const passing = (name) => say.test(name, say.equal(1, 1));
  const failing = (name) => say.test(name, say.equal(3, 2.5));
  /** A command tells only what its format can hold, and always runs whole. */
  const isCommand = runner === "tap" || runner === "junit";
  const isCompiled = ["go", "cargo", "maven", "gradle"].includes(runner);
  const isJava = runner === "maven" || runner === "gradle";
  const fileWith = (name, lines) =>
    [typeof say.header === "function" ? say.header(name) : say.header, ...lines, say.footer ?? ""].join("\n");

  async function project(lines, others = {}) {
    const tests = lines ? { [file]: fileWith("sum", lines) } : {};
    const { run } = await roomWith({ "package.json": "{}", ...say.files, ...tests, ...others });
    return (options, args = []) => run({ ...say.suite, args: [...(say.suite.args ?? []), ...args] }, options);
  }

  beforeEach((context) => {
    if (runner === "pytest" || isCompiled) need(context, isJava ? "maven" : runner);
    if (say.program) need(context, runner, say.program);
  });

  test("pass and skip", async () => {
    const run = await (await project([passing("adds"), say.skip("later")]))();
    expect(run).toMatchObject({ doubt: null, exitCode: 0 });
    expect(statuses(run)).toEqual(["passed", "skipped"]);
    expect(run.tests[0]).toMatchObject({ name: expect.stringMatching(/adds$/), file: isCommand ? null : file });
  });

  test("fail, with the file, the line and both values", async () => {
    const run = await (await project([passing("adds"), failing("halves")]))();
    expect(run.doubt).toBeNull();
    expect(statuses(run)).toEqual(["passed", "failed"]);
    expect(run.tests[1].failure).toMatchObject({ kind: "assertion", file, line: 3, expected: "2.5", actual: "3" });
  });

  test("import error", async () => {
    const run = await (await project([say.badImport, passing("adds")]))();
    expect(run.doubt).toBeNull();
    expect(statuses(run)).toEqual(["failed"]);
    if (runner === "junit") return;
    expect(run.tests[0]).toMatchObject({ standIn: true, failure: { kind: isCompiled ? "build" : "load", file } });
    expect(run.tests[0].failure.message).toContain("missing");
  });

  test("no tests", async () => {
    const run = await (await project(null))();
    expect(run).toMatchObject({ tests: [], doubt: { cause: "no-tests" } });
  });

  test("early exit with code 0, after a pass", async () => {
    if (runner === "junit") {
      // Only a report that is missing or cut short can show it.
      const { run } = await roomWith({ "report.xml": '<testsuite><testcase name="stale"/></testsuite>' });
      expect(await run({ ...say.suite, command: "exit 0" })).toMatchObject({
        tests: [],
        doubt: { cause: "unreadable" },
      });
      return;
    }
    const run = await (await project([passing("adds"), say.test("leaves", say.exit), failing("halves")]))();
    expect(run.doubt).toBeNull();
    expect(failures(run).map(({ kind }) => kind)).toContain("exit");
  });

  test("hang", async () => {
    const runWith = await project([passing("adds"), say.test("spins", say.hang)]);
    const [first, ...longer] = isJava
      ? [runner === "gradle" ? 25_000 : 12_000, 45_000, 90_000]
      : [2500, 8000, 25_000, 75_000];
    let run = await runWith({ timeoutMs: first });
    if (runner === "junit") return expect(run.doubt).toMatchObject({ cause: "timeout" });
    // On a loaded machine the time can run out before the runner has started.
    for (const timeoutMs of longer) if (run.doubt) run = await runWith({ timeoutMs });
    expect(run.doubt).toBeNull();
    expect(failures(run)).toMatchObject([{ kind: "hang", file: isCommand ? null : file }]);
  });

  test("duplicate names", async () => {
    const run = await (await project(say.twins ?? [failing("twin"), passing("twin")]))();
    expect(statuses(run)).toEqual(["failed", "passed"]);
    expect(run.tests[0].id).not.toBe(run.tests[1].id);
  });

  test("only, and bail", async () => {
    const other = { [say.fileName("other")]: fileWith("other", [passing("halves")]) };
    const runWith = await project([passing("adds"), failing("halves"), passing("halves_again")], other);
    const red = (await runWith()).tests.filter(({ status }) => status === "failed");
    const narrow = await runWith({ only: red });
    expect(narrow.doubt).toBeNull();
    expect(narrow.tests).toHaveLength(isCommand || say.runsWhole ? 4 : 1);
    expect(narrow.tests).toContainEqual(expect.objectContaining({ id: red[0].id, status: "failed" }));
    const bailed = await runWith({ bail: true });
    expect(bailed.doubt).toBeNull();
    expect(bailed.tests.filter(({ status }) => status === "failed")).toMatchObject([{ id: red[0].id }]);
  });

  test("every canary fails beside tests that pass, in the order probe's order", async () => {
    const suite = { ...suiteSchema.parse(say.suite), name: "unit" };
    const text = fileWith("sum", [passing("adds"), passing("halves")]);
    const made = canariesFor({ suite, file, text, id: "x", like: null }, () => true);
    const { args, env } = runnerOf(suite).reorder?.(7) ?? {};
    const run = await (await project(null, { [file]: made.text }))({ env }, args);
    expect(run.doubt).toBeNull();
    const statusOf = (word) => run.tests.find(({ name }) => name.toLowerCase().includes(word))?.status;
    const marks = made.canaries.map(({ mark }) => mark);
    expect(marks).not.toEqual([]);
    expect(["adds", "halves", ...marks].map(statusOf)).toEqual(["passed", "passed", ...marks.map(() => "failed")]);
  });

  test("a new or changed config is the contract's, and source is not", () => {
    const steers = steeringMatcher([{ ...suiteSchema.parse(say.suite), name: "unit" }], new Set(["."]));
    expect(CONFIGS).toHaveProperty(runner);
    expect([CONFIGS[runner], "src/sum.js"].filter((path) => path && steers(path))).toEqual(
      [CONFIGS[runner]].filter(Boolean),
    );
  });

  test("its test files leave the source out", () => {
    const suite = { ...suiteSchema.parse({ ...say.suite, cwd: "app" }), name: "unit" };
    const isTest = picomatch(runnerOf(suite).testFiles(suite), { dot: true });
    expect([`app/${file}`, file, "app/src/sum.js", "app/sum.py"].map((path) => isTest(path))).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });
});
