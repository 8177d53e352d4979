import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Pace } from "../../src/judge/pace.ts";

function paceOf(timeout = 600) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const file of ["quick", "slow", "edited"]) fs.writeFileSync(path.join(folder, file), "");
  const said = [];
  const pace = new Pace({ name: "unit", timeout }, { stateDir: folder }, folder, (step) => said.push(step));
  pace.learn(new Map(Object.entries({ quick: 10, slow: 9000, edited: 10 })), 40);
  pace.learn(new Map([["slow", 10]]), null);
  fs.writeFileSync(path.join(folder, "edited"), "more");
  return { pace, said };
}

test.each([
  [["quick"], 31, true],
  [["quick"], 29, false],
  [["quick"], 31, false, 3600],
  [["quick", "slow"], 170, false],
  [["quick", "slow"], 190, true],
  [["edited"], 500, false],
  [["unknown"], 500, false],
  [[], 500, false],
])("with %j open, whether %i s of silence is a hang", (...[open, seconds, expected, timeout]) => {
  expect(paceOf(timeout).pace.hangs({ done: 0, open, silentMs: seconds * 1000 }, true)).toBe(expected);
});

test("progress has a total only for the whole suite", () => {
  const { pace, said } = paceOf();
  for (const isWhole of [true, false]) pace.hangs({ done: 12, open: [], silentMs: 0 }, isWhole);
  pace.hangs({ done: 0, open: [], silentMs: 0 }, true);
  expect(said).toEqual(["unit: 12 of 40 tests", "unit: 12 tests", "running unit"]);
});
