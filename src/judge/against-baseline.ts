import type { Suite } from "../config/suite-schema.ts";
import type { Comparison } from "../contract/compare.ts";
import { breach, cannotApply, type Finding, FROZEN_RULE, notRun, type Outcome, ran } from "../contract/findings.ts";
import type { Doubt } from "../runners/results.ts";
import { narrowBaseline, type TracedAhead } from "./baseline.ts";
import { type Examined, settle, together } from "./checks.ts";
import type { JudgeContext } from "./context.ts";
import { hasFailures } from "./judgement.ts";
import { asBaseline, type Baseline, baselineOf, type FormRun, freshBaseline, type Replay } from "./replay.ts";
import { checkInventory, type InventoryCheck, isSkipped } from "./test-inventory.ts";

export interface Compared extends InventoryCheck, Examined {
  /** The suites whose baseline was inconclusive, so that any of their tests may have been red. */
  unknown: string[];
  before?: Baseline["tests"];
}

export function rewrittenInRun(file: string): Finding {
  const ownOutput = "If it is the tests' own output, list it in contract.open.";
  return breach("rewritten-in-run", file, `${file} was written to while the tests ran: ${FROZEN_RULE}. ${ownOutput}`);
}

/** An inconclusive baseline lists only some of the tests, or none, so the others could go missing unseen. */
function outcomesOf({ findings }: InventoryCheck, doubt: Doubt | undefined, how = ""): Outcome[] {
  if (!doubt || doubt.cause === "no-tests")
    return [ran(`compared the tests with those of the baseline${how && `, ${how}`}`, findings)];
  const partly = findings.length > 0 ? [ran("compared the tests that the baseline lists", findings)] : [];
  // That is the old source's own doing, and a second run would tell no more.
  if (doubt.cause === "disagreement")
    return [...partly, cannotApply("on the old source, the runner's report may be incomplete")];
  return [
    ...partly,
    notRun(
      `on the contract's own tree the suite was inconclusive (${doubt.cause}), so it is not known which tests should run`,
    ),
  ];
}

function weigh(
  { contract }: JudgeContext,
  result: Replay,
  baseline: Baseline,
  { additions, renamed }: Comparison,
): Compared {
  const added = new Set(additions.map(({ path }) => path));
  const rolls = result.runs.map((run) => {
    const roll = checkInventory(run, baseline.tests.get(run.suite) ?? [], (file) => added.has(file));
    // A run that is in doubt itself is not green anyway.
    const doubt = run.doubt ? undefined : baseline.doubts.get(run.suite);
    const outcomes =
      run.doubt && roll.findings.length === 0 ? [] : outcomesOf(roll, doubt, baseline.how?.get(run.suite));
    const unknown = doubt && doubt.cause !== "no-tests" ? [run.suite] : [];
    return { ...roll, ...settle(contract.config, { name: "baseline", suite: run.suite }, outcomes), unknown };
  });
  // Some honest tests change a fixture and put it back. They do so in the baseline too.
  const restored = result.touched.filter(
    (file) => !baseline.touched.includes(file) && !result.rewritten.includes(file),
  );
  const { checks, findings } = together(rolls);
  return {
    checks,
    findings: [...findings, ...restored.map(rewrittenInRun)],
    repaired: rolls.flatMap((roll) => roll.repaired),
    regressed: rolls.flatMap((roll) => roll.regressed),
    unknown: rolls.flatMap((roll) => roll.unknown),
    // A shared rename changes how the old tests fail.
    before: renamed.length === 0 ? baseline.tests : undefined,
  };
}

/** Tells what a run repaired, broke or left out, beside the run of the contract's own tree. */
export async function compareWithBaseline(
  context: JudgeContext,
  result: FormRun,
  comparison: Comparison,
  { suites, partial, deep, ahead }: { suites: readonly Suite[]; partial: boolean; deep: boolean; ahead?: TracedAhead },
): Promise<Compared> {
  const against = (baseline: Baseline): Compared => weigh(context, result, baseline, comparison);
  const isTheBaseline = result.tree === context.contract.tree && comparison.otherForms.length === 0;
  if (isTheBaseline) return against(asBaseline(result));
  const hasSkips = result.runs.some(({ tests }) => tests.some(isSkipped));
  if (hasFailures(result.runs) && !hasSkips && !partial) {
    return { checks: [], findings: [], repaired: [], regressed: [], unknown: [] };
  }
  const mayBeNarrow = !deep && result.touched.length === 0;
  const needs = { repairs: partial || !hasFailures(result.runs), linters: partial };
  const baseline = await (mayBeNarrow
    ? narrowBaseline(context, result, suites, needs, ahead)
    : baselineOf(context, suites));
  const compared = against(baseline);
  // The machine may have changed since: a test that skips without its database is no breach. And a test
  // may do otherwise without its neighbours.
  const accuses = compared.findings.some(({ level }) => level === "breach") && baseline.isSecondHand;
  return accuses ? against(await freshBaseline(context, suites)) : compared;
}
