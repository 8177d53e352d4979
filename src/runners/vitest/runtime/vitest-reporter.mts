// Reads the task tree, which Vitest 0.34 to 4 share, through the hooks of both generations.
import { fileURLToPath } from "node:url";
import { causesOf, EVENTS_VARIABLE, eventWriter, showValue, type Thrown } from "../../common/events.ts";
import { type ReportedCase, type ReportedError, standIn, WHOLE_FILE } from "../../plan.ts";

interface TaskError extends Thrown {
  stacks?: { file: string; line: number; method?: string }[];
  VITEST_TEST_PATH?: string;
}

interface VitestTask {
  id: string;
  name: string;
  type: string;
  mode: string;
  tasks?: VitestTask[];
  result?: { state: string; duration?: number; retryCount?: number; errors?: TaskError[]; note?: string };
}

interface FileTask extends VitestTask {
  filepath: string;
  projectName?: string;
}

interface VitestContext {
  config: { coverage?: { thresholds?: { autoUpdate?: unknown } } };
  projects?: { config: { typecheck?: { enabled?: boolean } } }[];
  state: { idMap: Map<string, VitestTask & { file?: FileTask }> };
}

function errorOf(error: TaskError, kind: ReportedError["kind"]): ReportedError {
  const message = error.message ?? showValue(error);
  // Vitest stops the worker's process.exit by throwing.
  if (/^process\.exit (unexpectedly )?called/.test(message)) return { kind: "exit", message, stack: error.stack };
  const isAssertion = error.name === "AssertionError";
  const asText = (value: unknown): string => (typeof value === "string" ? value : showValue(value));
  const hasValues = [error.expected, error.actual].some((value) => asText(value) !== "undefined");
  return {
    kind: isAssertion ? "assertion" : /^(Test|Hook) timed out/.test(message) ? "hang" : kind,
    message: isAssertion || !error.name ? message : `${error.name}: ${message}${causesOf(error)}`,
    // `stacks` has been through the source maps.
    stack:
      error.stacks?.map(({ file, line, method }) => ({ file, line, function: method || undefined })) ?? error.stack,
    ...(hasValues ? { expected: asText(error.expected), actual: asText(error.actual) } : {}),
  };
}

function* casesOf(task: VitestTask, file: string, titles: string[]): Generator<ReportedCase> {
  const { state, duration, retryCount, note, errors: [error] = [] } = task.result ?? {};
  const name = titles.join(" > ") || WHOLE_FILE;
  if (task.type !== "suite") {
    const status = state === "pass" ? "passed" : state === "fail" ? "failed" : "skipped";
    // A test that was cut off, or never began, is not a skipped one.
    if (status === "skipped" && task.mode === "run" && state !== "skip") return;
    yield {
      file,
      name,
      status,
      skipReason: task.mode === "todo" ? task.mode : note,
      durationMs: duration,
      flaky: Boolean(retryCount),
      error: error && errorOf(error, "error"),
    };
    return;
  }
  const children = (task.tasks ?? []).flatMap((child) => [...casesOf(child, file, [...titles, child.name])]);
  // Vitest marks the tests behind a failed hook as skipped, though nobody skipped them.
  yield* children.filter(({ status }) => !error || status !== "skipped");
  if (error && !error.message?.startsWith("No test suite found")) {
    yield { file, name, status: "failed", standIn: true, error: errorOf(error, task.tasks?.length ? "error" : "load") };
  }
}

const hasEnded = (task: VitestTask): boolean => ["pass", "fail", "skip", "todo"].includes(task.result?.state ?? "");

export default class Reporter {
  private readonly write = eventWriter(process.env[EVENTS_VARIABLE] ?? "");
  private context: VitestContext | undefined;
  private finished = false;
  private readonly reported = new Set<string>();

  onInit(context: VitestContext): void {
    this.context = context;
    // It would write the new floor into the config, which is frozen.
    const { thresholds } = context.config.coverage ?? {};
    if (thresholds) thresholds.autoUpdate = false;
    if (context.projects?.some(({ config }) => config.typecheck?.enabled)) {
      const preload = fileURLToPath(new URL("fresh-type-cache.cjs", import.meta.url));
      process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(preload)}`;
    }
  }

  onTestModuleQueued({ moduleId }: { moduleId: string }): void {
    this.write({ type: "file-start", file: moduleId });
  }

  onCollected(files: FileTask[] = []): void {
    for (const file of files.filter((task) => !hasEnded(task))) this.write({ type: "file-start", file: file.filepath });
  }

  onTaskUpdate(packs: [id: string, ...rest: unknown[]][]): void {
    const ended: FileTask[] = [];
    for (const [id] of packs) {
      const task = this.context?.state.idMap.get(id);
      if (task && "filepath" in task) {
        if (hasEnded(task)) ended.push(task as FileTask);
        else this.write({ type: "file-start", file: String(task.filepath) });
      } else if (task?.file && !hasEnded(task.file)) {
        this.write({ type: "file-start", file: task.file.filepath });
      }
    }
    for (const file of ended) this.report(file);
  }

  private report(file: FileTask): void {
    if (!this.reported.has(file.id)) {
      for (const found of casesOf(file, file.filepath, [])) {
        this.write({ type: "case", case: { ...found, project: file.projectName } });
      }
    }
    this.reported.add(file.id);
    if (hasEnded(file)) this.write({ type: "file-end", file: file.filepath });
  }

  onTestRunEnd(modules: { task: FileTask }[], errors: TaskError[]): void {
    const files = modules.map(({ task }) => task);
    this.onFinished(files, errors);
  }

  onFinished(files: FileTask[] = [], errors: TaskError[] = []): void {
    // Vitest 3 calls both hooks.
    if (this.finished) return;
    this.finished = true;
    for (const file of files) this.report(file);
    for (const error of errors) {
      this.write({ type: "case", case: standIn(error.VITEST_TEST_PATH ?? null, errorOf(error, "error")) });
    }
    this.write({ type: "end" });
  }
}
