import path from "node:path";
import { causesOf, EVENTS_VARIABLE, eventWriter, MAX_TEXT, showValue, type Thrown } from "../../common/events.ts";
import { crashIn } from "../../common/stack.ts";
import { type ReportedCase, type ReportedError, standIn, WHOLE_FILE } from "../../plan.ts";

/** The fields that we read, which Node 20 to 24 share. */
interface NodeEvent {
  type: string;
  data: {
    name: string;
    nesting: number;
    file?: string;
    line?: number;
    message?: string;
    skip?: unknown;
    todo?: unknown;
    details?: { duration_ms: number; type?: string; error?: Thrown & { failureType?: string; cause?: unknown } };
  };
}

type NodeOutcome = NodeEvent["data"];

function errorOf({ details, file, line }: NodeOutcome): ReportedError {
  const cause = details?.error?.cause;
  const thrown: Thrown = typeof cause === "object" && cause !== null ? cause : { message: details?.error?.message };
  const isAssertion = thrown.name?.includes("Assertion") ?? false;
  const message = thrown.message ?? showValue(cause);
  const hasValues = thrown.expected !== undefined || thrown.actual !== undefined;
  return {
    kind: isAssertion ? "assertion" : details?.error?.failureType === "testTimeoutFailure" ? "hang" : "error",
    message: isAssertion || !thrown.name ? message : `${thrown.name}: ${message}${causesOf(thrown)}`,
    // The test's own line is the fallback for an error without a stack.
    stack: thrown.stack?.includes(path.basename(file ?? "")) ? thrown.stack : `${thrown.stack ?? ""}\n${file}:${line}`,
    ...(hasValues ? { expected: showValue(thrown.expected), actual: showValue(thrown.actual) } : {}),
  };
}

function reasonOf({ skip, todo }: NodeOutcome): string | undefined {
  if (typeof skip === "string") return skip;
  return todo ? `todo${typeof todo === "string" ? `: ${todo}` : ""}` : undefined;
}

/** Node reports one file after another, and each test after its subtests. */
class Translator {
  private entry: string | null = null;
  private readonly titles: string[] = [];
  /** By file: standard error, and the runner's notes on errors that came after a test's end. */
  private readonly complaints = new Map<string | null, string>();

  translate({ type, data }: NodeEvent): ReportedCase | null {
    if (type === "test:pass" || type === "test:fail") return this.outcome(data, type === "test:pass");
    if (type === "test:start") this.titles.splice(data.nesting, Number.POSITIVE_INFINITY, data.name);
    if (type === "test:stdout" && data.file) this.entry = path.resolve(data.file);
    if (type === "test:stderr" && data.file) this.note(path.resolve(data.file), data.message ?? "");
    if (type === "test:diagnostic" && /^(Error|Warning): /.test(data.message ?? "")) {
      this.note(this.entry, `${data.message?.replace(/^Warning/, "Error")}\n`);
    }
    return null;
  }

  private note(file: string | null, text: string): void {
    this.complaints.set(file, `${this.complaints.get(file) ?? ""}${text}`.slice(-MAX_TEXT));
  }

  private outcome(data: NodeOutcome, passed: boolean): ReportedCase | null {
    const durationMs = data.details?.duration_ms;
    if (data.nesting === 0 && data.file && path.resolve(data.name) === data.file) {
      return passed ? { file: data.file, name: WHOLE_FILE, status: "passed", durationMs } : this.failedFile(data);
    }
    const file = this.entry ?? data.file ?? null;
    const name = [...this.titles.slice(0, data.nesting), data.name].join(" > ");
    const isGroup = data.details?.type === "suite";
    const isSkipped = [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false);
    const onlySubtestsFailed = data.details?.error?.failureType === "subtestsFailed";
    // The tests of a skipped group are never declared, so the group stands for them.
    if (isGroup && !data.skip && (passed || isSkipped || onlySubtestsFailed)) return null;
    if (isSkipped) return { file, name, status: "skipped", skipReason: reasonOf(data) };
    // The subtests carry the failure. The parent stays in the list, so that the list is the same red or green.
    if (passed || onlySubtestsFailed) return { file, name, status: "passed", durationMs };
    return { file, name, status: "failed", durationMs, standIn: isGroup, error: errorOf(data) };
  }

  private failedFile(data: NodeOutcome): ReportedCase {
    const file = data.file ?? null;
    const complaint = this.complaints.get(file) ?? "";
    const timedOut = data.details?.error?.failureType === "testTimeoutFailure";
    const otherwise: ReportedError = { kind: "exit", message: `The file's process failed.\n${complaint}` };
    return standIn(file, timedOut ? errorOf(data) : (crashIn(complaint) ?? otherwise));
  }
}

export default async function* report(source: AsyncIterable<NodeEvent>): AsyncGenerator<string> {
  const write = eventWriter(process.env[EVENTS_VARIABLE] ?? "");
  const translator = new Translator();
  for await (const event of source) {
    const found = translator.translate(event);
    if (found) write({ type: "case", case: found });
    if (found?.status === "failed" && process.env.FAIRGREEN_BAIL) process.exit(1);
  }
  write({ type: "end" });
  yield "";
}
