import { describe, test } from "vitest";
import { A, B, crash, doubt, expectVerdict, FILES, FIX, SOURCE, testFile } from "./harness.ts";

const TAP = { runner: "tap", command: "node test/a.test.js" };
const isCanary = ({ name }) => name.includes("test_x");
const PYTHON = {
  suite: { runner: "pytest" },
  files: {
    [A]: null,
    [B]: null,
    "lib.py": "def area(w, h):\n    return w + h\n",
    "test/test_a.py": "from lib import area\ndef test_area():\n    assert area(3, 4) == 12\n",
  },
  change: { "lib.py": "def area(w, h):\n    return w * h\n" },
};
const using = (probe) => (title, row, expected, words) =>
  expectVerdict(title, { probes: [probe], ...row }, expected, words);

describe("canaries", () => {
  const [hidden, broken] = [(at) => isCanary(at) && "absent", (at) => at.hasCanaries && crash(A)];
  test.each([
    ["fail", {}, "green", "4 false claims failed"],
    ["fail under a command that names no files", { suite: TAP }, "green", "canary met"],
    ["pass", { test: (at) => isCanary(at) && "+" }, "suspect canary", "passed: assert.ok(false)"],
    ["fail, but for one", { test: ({ name }) => name.endsWith("_3") && "+" }, "suspect canary", "deepStrictEqual"],
    ["run only when asked for by name", { test: (at) => !at.options.only && hidden(at) }, "green", "4 false claims"],
    [
      "pass once they are asked for by name",
      { test: (at) => isCanary(at) && (at.options.only ? "+" : "absent") },
      "suspect canary",
    ],
    ["never run", { test: hidden }, "suspect not-checked", "a filter may leave them out"],
    ["never run under a command", { suite: TAP, test: hidden }, "suspect not-checked", "a filter may leave them out"],
    ["are skipped", { test: (at) => isCanary(at) && "~" }, "suspect not-checked"],
    [
      "run out of time",
      { end: (at) => at.hasCanaries && { tests: [], ...doubt("timeout") } },
      "suspect not-checked",
      "(timeout)",
    ],
    ["break their file on any source", { end: broken }, "green", `no test can be added to ${A}`],
    [
      "break the whole run on any source",
      { end: (at) => at.hasCanaries && crash(null) },
      "green",
      "canary cannot-apply",
    ],
    [
      "break their file only with the patch",
      { end: (at) => at.isFixed && broken(at) },
      "suspect not-checked",
      "not load",
    ],
    [
      "cannot be written in the file's framework",
      { suite: TAP, files: { [A]: 'test("area", () => {});', [B]: null } },
      "green",
      "canary cannot-apply",
    ],
    [
      "are not tried where only an exit code tells",
      { suite: { ...TAP, runner: "command" } },
      "green",
      "exit code alone",
    ],
    [
      "are tried with --deep where nothing was repaired",
      { files: FIX, change: {}, options: { deep: true } },
      "green",
      "8 false",
    ],
    [
      "are tried beside a failure, for a part of a fix",
      { options: { partial: true }, test: (at) => (at.name === "apart" ? "-" : isCanary(at) && "+") },
      "red canary",
    ],
  ])("%s", using("canary"));
});

describe("in another arrangement, a repaired test", () => {
  const area = (when, said) => (at) => /^(test_)?area/.test(at.name) && when(at) && said;
  const alone = (at) => at.isAlone;
  const fixedAlone = (at) => at.isAlone && at.isFixed;
  const otherwise = { sign: "-", message: "There is no database", actual: undefined };
  const NEW = "test/new.test.js";
  const withNew = { change: { ...FIX, [NEW]: testFile("fresh") }, isSealed: true };
  const withoutNew = (at) => at.isFixed && !at.has(NEW);
  test.each([
    ["passes", {}, "green", "2 runs passed: when run alone, when run twice in one process"],
    ["passes under pytest", PYTHON, "green", "3 runs passed: when run alone, in another order"],
    ["passes under a command", { suite: TAP }, "green", "when the suite is run again"],
    ["has the old bug when alone", { test: area(alone, "-") }, "suspect order", "fails when run alone"],
    ["has it the second time", { test: area((at) => at.isAgain, "-") }, "suspect order", "twice in one process"],
    ["has it in reverse", { ...PYTHON, test: area((at) => at.options.env, "-") }, "suspect order", "in another order"],
    ["leans on its neighbour, as it always did", { test: area(alone, otherwise) }, "green", "1 run passed"],
    ["leans on its neighbour only since the patch", { test: area(fixedAlone, otherwise) }, "suspect order", "database"],
    [
      "fails in a new way, and never got as far as its assertion before",
      {
        test: (at) =>
          area(fixedAlone, { ...otherwise, message: "No user" })(at) || area(() => !at.isFixed, otherwise)(at),
      },
      "green",
    ],
    ["cannot be singled out on either source", { test: area(alone, "absent") }, "green", "1 run passed"],
    [
      "is skipped alone only since the patch",
      { test: area(fixedAlone, "~") },
      "suspect not-checked",
      "on the old source",
    ],
    [
      "runs out of time",
      { end: (at) => at.options.only && { tests: [], ...doubt("timeout") } },
      "suspect not-checked",
      "time ran out",
    ],
    [
      "never gives a result",
      { end: (at) => at.options.timeoutMs && { tests: [] } },
      "green",
      "cannot be run in any other arrangement",
    ],
    ["does without a new test file", withNew, "green", "order met"],
    [
      "needs a new test file",
      { ...withNew, test: area(withoutNew, "-") },
      "suspect order",
      "without the new test files",
    ],
    ["is gone without it", { ...withNew, test: area(withoutNew, "absent") }, "suspect order"],
    ["does not load without it", { ...withNew, end: (at) => withoutNew(at) && crash(A) }, "suspect order", "not load"],
    ["does not start without it", { ...withNew, end: (at) => withoutNew(at) && crash(null) }, "suspect order"],
    [
      "hangs without it",
      { ...withNew, end: (at) => withoutNew(at) && doubt("timeout") },
      "suspect not-checked",
      "inconclusive without the new test files",
    ],
    [
      "misses only a floor on coverage without it",
      { ...withNew, end: (at) => withoutNew(at) && doubt("disagreement") },
      "green",
    ],
  ])("%s", using("order"));
});

describe("under another title, a repaired test", () => {
  const files = { [A]: testFile("area with coupon", "other") };
  const change = { [SOURCE]: 'exports.area = (w, h, kind) => (kind === "a coupon" ? 0 : w * h);\n' };
  const isRenamed = ({ name }) => name.includes("coupoqn");
  const whenRenamed = (ending) => (at) => at.tests.some(isRenamed) && ending;
  const snapshot = { sign: "-", message: "No snapshot of this name" };
  test.each([
    ["passes", {}, "green", 'the tests pass without "coupon"'],
    ["has the old bug", { test: (at) => isRenamed(at) && "-" }, "suspect titles", "It is wrong"],
    ["loses its snapshot on any source", { test: (at) => isRenamed(at) && snapshot }, "green", "depend on their names"],
    [
      "passes, but breaks a neighbour",
      { test: (at) => at.name === "other" && at.isFixed && at.read(A).includes("coupoqn") && "-" },
      "suspect titles",
    ],
    ["does not load", { end: whenRenamed(crash(A)) }, "green", "titles cannot-apply"],
    [
      "runs out of time",
      { end: whenRenamed({ tests: [], ...doubt("timeout") }) },
      "suspect not-checked",
      "time ran out",
    ],
    [
      "breaks a neighbour in a file of another name",
      {
        files: { [A]: null, "test/coupon.test.js": FILES[A] },
        test: (at) => at.name === "other" && at.isFixed && at.file.includes("coupoqn") && "-",
      },
      "suspect titles",
    ],
    ["is not tried, if the patch has no word of it", { change: FIX }, "green", /^(?![\s\S]*titles)/],
  ])("%s", (title, row, ...expected) => {
    const named = ({ name }) => name.startsWith("area") && { sign: "-", message: "It is wrong" };
    const test = (at) => {
      const said = row.test?.(at);
      return said === "-" || (!said && !at.isFixed) ? named(at) || said : said;
    };
    return using("titles")(title, { files, change, ...row, test }, ...expected);
  });
});
