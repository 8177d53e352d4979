import type { Finding } from "../contract/findings.ts";
import { applyChanges, reversed } from "../repo/trees.ts";
import type { JudgeContext } from "./context.ts";
import { baselineOf } from "./replay.ts";
import type { SuiteTest } from "./test-inventory.ts";
import { DISABLED_RULE, VALUES_RULE } from "./values/trace.ts";

/**
 * Whether these findings only show that the source agrees with what its own author wrote into the tests. An intended
 * change puts its new value in both, and a person reviews it there. No test in those files may have been red before.
 */
export async function restOnOwnExpectations(
  context: JudgeContext,
  suspects: readonly Finding[],
  repaired: readonly SuiteTest[],
): Promise<boolean> {
  const { repo, contract } = context;
  if (repaired.length === 0 || !suspects.every(({ rule }) => [VALUES_RULE, DISABLED_RULE].includes(rule))) return false;
  const requested = await context.requestedChanges();
  if (requested.length === 0) return false;
  const tree = await applyChanges(repo, contract.tree, requested.map(reversed));
  const suites = contract.suites.filter(({ name }) => repaired.some(({ suite }) => suite === name));
  const { tests, doubts } = await baselineOf(context.under({ ...contract, tree }), suites);
  const files = new Set([null, ...repaired.map(({ file }) => file), ...requested.map(({ path }) => path)]);
  return (
    doubts.size === 0 && ![...tests.values()].flat().some(({ file, status }) => status === "failed" && files.has(file))
  );
}
