import { execFileSync } from "node:child_process";
import vm from "node:vm";
import { expect, test } from "vitest";
import { correctedText, correctionsFor } from "../src/fix/rules/corrections.ts";
import { versionsOf, withSwitches } from "../src/fix/rules/sieve/switches.ts";
import { rareTiers } from "../src/fix/rules/space/tiers.ts";
import { correctionsIn } from "./support/corrections.ts";
import { need } from "./support/programs.ts";

/** The file with every correction behind a switch, and for a sample of the switches the file with only that correction. */
function switched(path, source) {
  const all = (lines) => [...correctionsFor(lines), ...rareTiers(lines).flatMap((tier) => tier())];
  const corrections = correctionsIn(path, source, all).filter((one) => versionsOf(one));
  const running = corrections.map(({ at }) => at.statement);
  const found = withSwitches({ corrections, running, tests: [] }, "nowhere");
  const cases = [...found.corrections]
    .filter((_, at) => at % 13 === 0)
    .map(([chosen, correction]) => ({ ...chosen, alone: correctedText(correction) }));
  expect(cases.length).toBeGreaterThan(50);
  return { all: [...found.files.values()][0], cases };
}

test("JavaScript behaves under a switch as it does with that correction alone", () => {
  const { all, cases } = switched(
    "a.js",
    `\uFEFF"use strict"
function f(items, low = 1) {
  let total = 0, name = items.join(",")
  total += items.length * 2 - low
  items.sort((a, b) => a - b)
  for (const item of items.slice(1)) if (item > low && item % 2) total -= item; else total++
  switch (total + 1) { case 2: name += "!" }
  for (const item of items) { if (item < 3) break; total++ }
  const pair = { low, at: items?.[total % 2] }
  return[total, /^\\d+/.test(name) ? pair : -low]
}
JSON.stringify(f([5, 2, 3]))`,
  );
  const together = new vm.Script(all);
  const answerOf = (script, { sites = [], version } = {}) => {
    const runtime = { version, isSwitched: (reached) => sites.includes(reached), step() {} };
    try {
      return script.runInNewContext({ process: { fairgreenSieve: () => runtime } });
    } catch (error) {
      return error.name;
    }
  };
  expect(cases.map((one) => answerOf(together, one))).toEqual(cases.map(({ alone }) => answerOf(new vm.Script(alone))));
});

test("Python behaves under a switch as it does with that correction alone", (context) => {
  need(context, "pytest");
  const input = switched(
    "a.py",
    `"""Doc."""
from __future__ import annotations
def f(items, low=1):
    total, name = 0, ",".join(map(str, items))
    total += (len(items) * 2 -
        low)
    for item in items[1:]:
        if item > low and item % 2: total -= item  # odd
        elif not item: break
        else:
            total += 1; low += 1
    return [total, name] if total < 9 else sorted(x + low for x in items if x != 2)
`,
  );
  const script = `import json, re, sys, types
given = json.load(sys.stdin)
together = compile(given["all"], "all", "exec")
def answer(code, sites=(), version=None):
    sys.modules["fairgreen_sieve"] = types.SimpleNamespace(version=version, isSwitched=lambda at: at in sites)
    scope = {}
    exec(code, scope)
    try: return re.sub(r"0,?x[,0-9a-f]+", "ADDRESS", json.dumps(scope["f"]([5, 2, 3]), default=list))
    except Exception as error: return type(error).__name__
print(json.dumps([[answer(together, c["sites"], c["version"]), answer(c["alone"])] for c in given["cases"]]))`;
  const pairs = JSON.parse(execFileSync("python3", ["-c", script], { input: JSON.stringify(input) }));
  expect(pairs.map(([one]) => one)).toEqual(pairs.map(([, other]) => other));
});
