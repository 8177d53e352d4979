import { stripVTControlCharacters } from "node:util";
import { EVENTS_VARIABLE, eventWriter, showValue, type Thrown } from "../../common/events.ts";
import { type ReportedCase, type ReportedError, standIn } from "../../plan.ts";

type Values = Pick<Thrown, "expected" | "actual">;

/** The fields that we read, which Jest 22 to 30 share. */
interface JestAssertion {
  ancestorTitles: string[];
  title: string;
  status: string;
  duration?: number | null;
  invocations?: number;
  failureMessages: string[];
  failureDetails?: ((Values & { matcherResult?: Values }) | null)[];
}

interface FileResult {
  testResults: JestAssertion[];
  displayName?: string | { name: string };
  testExecError?: { message?: string; stack?: string | null };
  failureMessage?: string | null;
}

function errorOf({ failureMessages: [printed = ""], failureDetails: [details] = [] }: JestAssertion): ReportedError {
  const stack = stripVTControlCharacters(printed);
  const values = details?.matcherResult ?? details;
  const hasValues = values?.expected !== undefined || values?.actual !== undefined;
  const isAssertion = hasValues || details?.matcherResult !== undefined;
  return {
    kind: isAssertion ? "assertion" : stack.includes("Exceeded timeout of") ? "hang" : "error",
    message: isAssertion ? stack.replace(/^Error: /, "") : stack,
    stack,
    ...(hasValues ? { expected: showValue(values?.expected), actual: showValue(values?.actual) } : {}),
  };
}

function caseOf(file: string, assertion: JestAssertion): ReportedCase {
  const { ancestorTitles, title, status, duration, invocations = 1 } = assertion;
  const found = { file, name: [...ancestorTitles, title].join(" > "), durationMs: duration ?? 0 };
  if (status === "failed") return { ...found, status, error: errorOf(assertion) };
  if (status === "passed") return { ...found, status, flaky: invocations > 1 };
  return { ...found, status: "skipped", skipReason: status === "todo" ? status : undefined };
}

// Tests that run in Jest's own process see its arguments, and a parser under test would refuse those that the plan adds.
const ADDED = /^--(ci$|passWithNoTests$|(colors|coverage|watchman)=false$|(bail|cacheDirectory|reporters)=)/;
process.argv = process.argv.filter((word) => !ADDED.test(word));

class Reporter {
  private readonly write = eventWriter(process.env[EVENTS_VARIABLE] ?? "");

  onTestStart({ path }: { path: string }): void {
    this.write({ type: "file-start", file: path });
  }

  onTestCaseResult(test: { path: string }): void {
    this.onTestStart(test);
  }

  onTestResult({ path }: { path: string }, result: FileResult): void {
    const { testResults, displayName, testExecError, failureMessage } = result;
    const project = typeof displayName === "string" ? displayName : displayName?.name;
    for (const assertion of testResults) this.write({ type: "case", case: { ...caseOf(path, assertion), project } });
    if (testExecError && !testExecError.message?.includes("must contain at least one test")) {
      const stack = testExecError.stack || failureMessage || "";
      const message = testExecError.message || stack;
      const kind = message.includes("Jest worker encountered") ? "exit" : testResults.length > 0 ? "error" : "load";
      this.write({ type: "case", case: standIn(path, { kind, message, stack }) });
    }
    this.write({ type: "file-end", file: path });
  }

  onRunComplete(): void {
    this.write({ type: "end" });
  }
}

// Before Jest 27, a default export is not looked for.
module.exports = Reporter;
