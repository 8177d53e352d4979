import { expect, test, vi } from "vitest";
import { selectAffected } from "../../src/judge/affected.ts";
import { leaveOut, locate } from "../../src/judge/completeness/leave-out.ts";
import { sameTestFinder } from "../../src/judge/same-test.ts";
import { testFrom, testsFrom } from "../unit/results.ts";
import { A, B, opened, SOURCE } from "./harness.ts";

const KNOWN = testsFrom(`-${A}:area +${B}:apart`);
const MANY = Array.from({ length: 201 }, () => SOURCE);

test.each([
  ["source", {}, {}, [A]],
  ["a test", {}, { changed: [B] }, [B]],
  ["source, with a target elsewhere", {}, { targets: [KNOWN[1]] }, [A, B]],
  ["another suite's test", { files: { "e2e/c.test.js": "" } }, { changed: ["e2e/c.test.js"] }, "none"],
  ["data", {}, { changed: [SOURCE, "src/rates.json"] }, "all"],
  ["source that no test imports", { files: { "src/plugin.js": "" } }, { changed: ["src/plugin.js"] }, "all"],
  [
    "source that the runner's config loads",
    { suite: { runner: "jest" }, files: { "jest.config.js": 'require("./src/lib.js")' } },
    {},
    "all",
  ],
  ["source that is built first", { suite: { setup: "tsc" } }, {}, "all"],
  ["source, with no earlier run", {}, { known: undefined }, "all"],
  ["source, where a result named no file", {}, { known: testsFrom("+?:area") }, "all"],
  ["very many files", {}, { changed: MANY }, "all"],
])("what runs after an edit to %s", async (_, row, edit, expected) => {
  const { context, tree } = await opened(row);
  const [selected] = await selectAffected(context, { tree, changed: [SOURCE], known: KNOWN, ...edit });
  expect(selected ? (selected.options.files ?? "all") : "none").toEqual(expected);
});

test.each([
  ["TestShop", {}, "-skip=^TestShop$"],
  ["shop > TestShop > a.b", { GOFLAGS: "-race" }, "-race -skip=^TestShop$/^a\\.b$"],
  ["TestShop > two words", {}, undefined],
])("Go leaves out %s, under %j, with %s", async (name, env, expected) => {
  const files = { "a_test.go": 'package shop\nimport "testing"\nfunc TestShop(t *testing.T) {}\n' };
  const { context, tree } = await opened({ files, suite: { runner: "go", env } });
  vi.stubEnv("GOFLAGS", undefined);
  const located = await locate(context, tree, { ...testFrom("-a_test.go:a"), name });
  const without = await leaveOut(context, { tree, suite: context.contract.suites[0] }, [located]);
  expect(without?.suite.env.GOFLAGS).toBe(expected);
});

const LOCAL = [
  ["web/test/cart.test.js", "cart > adds"],
  ["web/test/list.test.js", "list > adds"],
  ["web/test/list.test.js", "sorts"],
  ["web/test/old.test.js", "sorts"],
  ["tests/test_cart.py", "test_total"],
  ["tests/test_list.py", "test_total"],
  [null, "prints"],
  ["web/test/broken.test.js", "(file)", true],
  ["pkg/a_test.go", "(file)", true],
].map(([file, name, standIn]) => ({ file, name, standIn }));

test.each([
  [null, "cart adds", [0]],
  [null, "other > adds", []],
  [null, "sorts", [2, 3]],
  ["test/list.test.js", "sorts", [2]],
  ["/builds/shop/web/test/old.test.js", "sorts", [3]],
  [null, "test/old.test.js > sorts", [3]],
  ["test/gone.test.js", "sorts", []],
  [null, "tests.test_list > test_total", [5]],
  [null, "tests.test_gone > test_total", []],
  ["test/any.js", "prints", [6]],
  [null, "test/broken.test.js", [7]],
  [null, "example.invalid/pkg > [build failed]", [8]],
])("a reported test in %s named %s is the local %j", (file, name, expected) => {
  expect(sameTestFinder(LOCAL)({ file, name }).map((found) => LOCAL.indexOf(found))).toEqual(expected);
});
