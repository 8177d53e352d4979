import type { ProcessResult } from "../../sandbox/process.ts";
import { PACKAGE_MANAGER_STEERING } from "../common/arguments.ts";
import { anyWriter } from "../common/canaries/any.ts";
import { COMMAND_STEERING, commandTestFiles } from "../common/command-files.ts";
import { lastWords } from "../common/output.ts";
import { shellArgv } from "../common/programs.ts";
import { projectCrashIn } from "../common/stack.ts";
import { type Report, type RunRequest, standIn } from "../plan.ts";
import { cannot, RUNS_WHOLE, type Runner } from "../runner.ts";
import { toolBuild, toolSteering, toolTestFiles } from "../tools/tools.ts";
import { deleteReports, readReports } from "./report-files.ts";

async function readOutcome(request: RunRequest, result: ProcessResult): Promise<Report> {
  const { suite, room } = request;
  const report = await readReports(request);
  if (report.complete) return report;
  const crash = result.end === "exited" && result.exitCode !== 0 && projectCrashIn(result.output, room.root);
  if (crash) return { ...report, cases: [standIn(null, crash)] };
  const message = `The command wrote no ${suite.reports?.join(" or ")}. Check the suite's \`reports\`.\n${lastWords(result)}`;
  return { ...report, doubt: { cause: "unreadable", message: message.trim() } };
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  deleteReports(request);
  return {
    argv: shellArgv(request.suite.command ?? "", request.suite.args),
    read: (result) => readOutcome(request, result),
  };
}

const OTHER_LANGUAGES = ["**/test_*.py", "**/*_test.{py,go,exs,rb}", "**/*_spec.rb", "**/src/test/**", "tests/**/*.rs"];

export const junit: Runner = {
  ...RUNS_WHOLE,
  plan,
  byHand: { start: null, passed: null },

  testFiles: (suite) => [...commandTestFiles(suite, OTHER_LANGUAGES), ...toolTestFiles(suite)],
  optionSyntax: null,
  steering: (suite) => [
    ...PACKAGE_MANAGER_STEERING,
    ...COMMAND_STEERING,
    "conftest.py",
    "pytest.ini",
    ...toolSteering(suite),
  ],
  build: toolBuild,

  canary: anyWriter,
  ...cannot("detect", "inPackages", "settings"),
};
