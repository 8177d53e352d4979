import { expect, test } from "vitest";
import { readTrials, withControls } from "../../src/fix/rules/sieve/read-trials.ts";

const SWITCHES = [0, 1, 2, 3].map((site) => ({ sites: [site], version: site, region: site }));
const ORDER = [null, null, SWITCHES[0], SWITCHES[1], null, SWITCHES[2], SWITCHES[3], null];
const HITS = { 0: 1, 1: 1, 2: 1, 3: 1 };

const ENDINGS = {
  F: { failure: "wrong" },
  P: { failure: null },
  E: { failure: "another error" },
  L: { failure: "looped", hits: { ...HITS, 0: Math.random() } },
  /** Site 0 was not reached. */
  U: { failure: "wrong", hits: { 1: 1, 2: 1, 3: 1 } },
  /** A hook reached site 1. */
  H: { failure: "wrong", strays: [1] },
};

// A letter for each repeat of the test, in ORDER. `x` began and never ended.
test.each([
  ["every failure counts", "FF FP F EL F", "fail", [0, 2, 3], []],
  ["a correction that was not reached was not tried", "FF UF F FF F", "fail", [1, 2, 3], []],
  ["nor was one in what a hook runs", "FF FF H FF F", "fail", [0, 2, 3], []],
  ["nor one behind a cache", "FU FF U FF U", "fail", [1, 2, 3], []],
  ["a test that cannot be repeated shows nothing", "FE EE E EE E", "fail", [], []],
  ["a block that left the program changed is not trusted", "FF FF E EE E", "fail", [], [2, 3]],
  ["a crash is blamed on its trial, and the rest are tried again", "FF FF F Fx", "fail", [0, 1], [2]],
  ["a trial without an ending is not ruled out", "FF xF F FF F", "fail", [1, 2, 3], []],
  ["a slow test is no loop", "LL LL L LL L", "fail", [], []],
  ["a test that hangs is", "LL LP L LL L", "hang", [0, 2, 3], []],
  ["to break a passing test is to fail", "PP FP P PP P", "pass", [0], []],
  ["a passing test that fails here shows nothing", "FF FF F FF F", "pass", [], []],
])("%s", (_, letters, standing, ruledOut, cutOff) => {
  const entries = [...letters.replaceAll(" ", "")].flatMap((letter, position) => [
    { series: "one", position },
    ...(letter === "x" ? [] : [{ series: "one", position, ending: { hits: HITS, strays: [], ...ENDINGS[letter] } }]),
  ]);
  const found = readTrials(ORDER, entries, standing);
  const sitesOf = (switches) => [...switches.keys()].map(({ version }) => version);
  expect([sitesOf(found.ruledOut), sitesOf(found.cutOff)]).toEqual([ruledOut, cutOff]);
});

test("two controls come first, and one closes each block", () => {
  const order = withControls(Array.from({ length: 13 }, (_, site) => ({ sites: [site], version: site })));
  expect(order.map((one) => (one ? "t" : "C")).join("")).toBe("CCttttttttttttCtC");
});

test.each([
  ["fail", "wrong", "slow"],
  ["pass", null, "failing"],
])("where the tests %s, a trial past its time may be a fix that takes longer", (standing, failure, as) => {
  const entries = [failure, failure, "looped", failure].map((failure, position) => ({
    series: "one",
    position,
    ending: { failure, hits: HITS, strays: [] },
  }));
  expect([...readTrials(withControls([SWITCHES[0]]), entries, standing).ruledOut.values()]).toEqual([as]);
});

test("a statement that fails before its `elif` is not mended there", () => {
  const [head, arm, other] = [0, 0, 2].map((region, site) => ({ sites: [site], version: site, region }));
  const order = withControls([head, arm, other]);
  const ending = { failure: "wrong", hits: { 0: 1 }, strays: [] };
  const entries = order.map((_, position) => ({ series: "one", position, ending }));
  expect([...readTrials(order, entries, "fail").ruledOut.keys()]).toEqual([head, arm]);
});

test("a trial gains by the lines that a failing test gets further, and most by passing it", () => {
  const endings = [5, 5, 9, 3, 5, 5, null, 5].map((line) => ({ failure: line && "wrong", progress: line ?? 0 }));
  const entries = endings.map((one, position) => ({
    series: "one",
    position,
    ending: { ...one, hits: HITS, strays: [] },
  }));
  const { gains } = readTrials(ORDER, entries, "fail");
  expect([...gains.keys()]).toEqual([SWITCHES[0], SWITCHES[3]]);
  expect(gains.get(SWITCHES[3])).toBeGreaterThan(gains.get(SWITCHES[0]));
});
