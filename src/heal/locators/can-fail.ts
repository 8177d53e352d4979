import { listSome, unique } from "../../base/lists.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { languageOf } from "../../languages/languages.ts";
import { factsOf } from "../../runners/facts.ts";
import { SABOTAGE_VARIABLE, type Sabotage } from "../../runners/playwright/runtime/locator-notes.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import type { FileChange, HealTask } from "../proposer.ts";
import type { FailureProof } from "../shapes.ts";

export function isBrowserTask({ tests, context }: { tests: readonly SuiteTest[]; context: JudgeContext }): boolean {
  return context.contract.suites.some(
    ({ name, runner }) => factsOf({ runner }).environment === "browser" && tests.some(({ suite }) => suite === name),
  );
}

async function healedLines(task: HealTask, changes: readonly FileChange[]): Promise<Sabotage["lines"]> {
  const lines: Sabotage["lines"] = {};
  for (const { path, content } of changes.filter(({ path }) => languageOf(path))) {
    const before = (await task.readFile(path))?.toString() ?? "";
    lines[path] = [...changedLines(before, content?.toString() ?? "")];
  }
  return lines;
}

/** Null if the tests never came to anything that it breaks. */
export async function runSabotaged(
  task: HealTask,
  changes: readonly FileChange[],
  sabotage: Sabotage,
): Promise<FailureProof | null> {
  const { runs } = await task.run({
    changes,
    once: true,
    env: { [SABOTAGE_VARIABLE]: JSON.stringify(sabotage) },
  });
  const reached = runs.flatMap(({ locatorNotes = [] }) => locatorNotes).filter(({ broken }) => broken.length > 0);
  if (reached.length === 0) return null;
  const survivors = reached.filter(({ passed }) => passed);
  const shown = survivors.length > 0 ? survivors : reached;
  const broken = unique(shown.flatMap((notes) => notes.broken)).join(" and ");
  const titles = listSome(unique(shown.map(({ title }) => JSON.stringify(title))));
  return survivors.length > 0
    ? { state: "survived", detail: `When ${broken}, ${titles} still passed.` }
    : { state: "proven", detail: `When ${broken}, ${titles} went red.` };
}

/** Breaks what the healed lines act on or check. If they touch no element, it breaks all that the test checks. */
export async function proveBrowserTestCanFail(
  task: HealTask,
  changes: readonly FileChange[],
): Promise<FailureProof | null> {
  if (!isBrowserTask(task)) return null;
  const lines = await healedLines(task, changes);
  const proof = Object.keys(lines).length > 0 ? await runSabotaged(task, changes, { aim: "healed", lines }) : null;
  return proof ?? runSabotaged(task, changes, { aim: "checks", lines: {} });
}
