import * as z from "zod";
import { defineTool, type Tool, ToolProblem } from "../../agent/tool.ts";
import { editTool, readTool, searchTool } from "../../agent/tools/files.ts";
import { shellTool } from "../../agent/tools/shell.ts";
import type { Workbench } from "../../agent/workbench.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import { checkTree, type TargetChecker } from "../checks/target-check.ts";
import type { FixTask } from "../fixer.ts";

/** The tests of this very name or file; if there are none, those whose name holds the words. */
export function testsNamed(tests: SuiteTest[], words: string): SuiteTest[] {
  const running = tests.filter(({ status }) => status !== "skipped");
  const exact = running.filter(({ name, file }) => name === words || file === words);
  const found = exact.length > 0 ? exact : running.filter(({ name }) => name.includes(words));
  if (found.length > 0) return found;
  throw new ToolProblem(`No test that runs has "${words}" in its name, or as its file.`);
}

function runTestsTool(task: FixTask, bench: Workbench, checker: TargetChecker): Tool {
  const input = z.object({
    test: z.string().min(1).optional().describe("A test's name, a part of one, or a test file's path."),
    all: z.boolean().optional(),
  });
  const description = "Runs the target tests, one that you name, or all. Shows the failures and what was printed.";
  return defineTool(description, input, async ({ test, all }) => {
    const { details, output } = await (test && !all
      ? checkTree({ ...task, targets: testsNamed(testsOf(task.runs), test) }, bench.tree, "targets")
      : checker.check(bench.tree, all ? "all" : "targets"));
    return `${test && !all ? details.replace("The targets pass", "The named tests pass") : details}\n\nOutput:\n${output}`;
  });
}

/** What a model works on an issue with. */
export function fixTools(task: FixTask, bench: Workbench, checker: TargetChecker): Record<string, Tool> {
  return {
    read: readTool(bench),
    search: searchTool(bench),
    edit: editTool(bench),
    shell: shellTool(bench, task.targets),
    "run-tests": runTestsTool(task, bench, checker),
  };
}
