import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { isInside } from "../../base/files.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import {
  MAX_TESTS,
  type Report,
  type ReportedCase,
  type RunnerAdapter,
  type RunRequest,
  standIn,
  TOO_MANY_TESTS,
} from "../adapter.ts";
import { PACKAGE_MANAGER_STEERING } from "../arguments.ts";
import { lastWords } from "../conclude.ts";
import { shellArgv } from "../programs.ts";
import { projectCrashIn } from "../stack.ts";
import { COMMAND_STEERING, commandTestFiles } from "./command-files.ts";

const OTHER_LANGUAGES = ["**/test_*.py", "**/*_test.{py,go,exs,rb}", "**/*_spec.rb", "**/src/test/**", "tests/**/*.rs"];

/** Only files of the copy itself: these get deleted, and a link could lead to the user's own. */
export function findReports({ suite, room }: RunRequest): string[] {
  const cwd = path.join(room.hostRoot, suite.cwd);
  const copy = fs.realpathSync(room.hostRoot);
  return globSync(suite.reports ?? [], { cwd, dot: true, absolute: true, ignore: ["**/node_modules/**"] })
    .filter((file) => isInside(copy, fs.realpathSync(file)))
    .sort();
}

/** `place` may add what only the report's own path tells. */
export async function readReports(
  request: RunRequest,
  place = (found: ReportedCase, _file: string): ReportedCase => found,
): Promise<Report> {
  const { room } = request;
  const { readJunit } = await import("../junit/reader.ts");
  const files = findReports(request);
  const report: Report = { cases: [], openFiles: [], firstSeenAt: null, complete: files.length > 0 };
  for (const file of files) {
    const outcome = await readJunit(file, (found) => {
      if (report.cases.length <= MAX_TESTS) report.cases.push(place(found, file));
    });
    if (report.cases.length > MAX_TESTS)
      return { ...report, cases: [], doubt: { cause: "unreadable", message: TOO_MANY_TESTS } };
    if (outcome.kind === "read") continue;
    const message = `Cannot read ${path.relative(room.hostRoot, file)}: ${outcome.problem}. Run the command by hand to see why.`;
    report.doubt ??= { cause: "unreadable", message };
  }
  return report;
}

async function readOutcome(request: RunRequest, result: ProcessResult): Promise<Report> {
  const { suite, room } = request;
  const report = await readReports(request);
  if (report.complete) return report;
  const crash = result.end === "exited" && result.exitCode !== 0 && projectCrashIn(result.output, room.root);
  if (crash) return { ...report, cases: [standIn(null, crash)] };
  const message = `The command wrote no ${suite.reports?.join(" or ")}. Check the suite's \`reports\`.\n${lastWords(result)}`;
  return { ...report, doubt: { cause: "unreadable", message: message.trim() } };
}

export const junitAdapter: RunnerAdapter = {
  steering: [...PACKAGE_MANAGER_STEERING, ...COMMAND_STEERING, "conftest.py", "pytest.ini"],

  testFiles: (suite) => commandTestFiles(suite, OTHER_LANGUAGES),

  async plan(request) {
    for (const stale of findReports(request)) fs.rmSync(stale);
    return {
      argv: shellArgv(request.suite.command ?? "", request.suite.args),
      read: (result) => readOutcome(request, result),
    };
  },
};
