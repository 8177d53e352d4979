import fs from "node:fs";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { FullConfig, FullResult, Suite, TestCase, TestError, TestResult } from "@playwright/test/reporter";
import { EVENTS_VARIABLE, eventWriter } from "../../common/events.ts";
import { type ReportedAttachment, type ReportedCase, standIn } from "../../plan.ts";
import type { Doubt } from "../../results.ts";
import { caseOf, errorOf } from "../cases.ts";
import { keepEvidenceByDefault, keepSnapshotsByDefault, watchServerLog } from "../internals.ts";
import { browserOutageIn, SERVER_IN_THE_WAY, serverTroubleIn } from "../outages.ts";

const MAX_SERVER_OUTPUT = 2500;
const OUT_OF_TIME: Doubt = { cause: "timeout", message: "Playwright's `globalTimeout` ran out. Raise it." };

const log = process.env[EVENTS_VARIABLE] ?? "";
const write = eventWriter(log);

/** The rest of the tests would only wait for the same thing. Playwright stops its children as it exits. */
function giveUp(doubt: Doubt): never {
  write({ type: "doubt", ...doubt });
  process.exit(1);
}

let savedBodies = 0;

function asFile({ name, contentType, path: file, body }: TestResult["attachments"][number]): ReportedAttachment[] {
  if (file) return [{ name, contentType, path: file }];
  if (!body) return [];
  const saved = path.join(path.dirname(log), `body-${++savedBodies}`);
  fs.writeFileSync(saved, body);
  return [{ name, contentType, path: saved }];
}

/** A test that a helper declares has the helper as its location, and belongs to the file that called it. */
function fileOf(test: TestCase): string {
  let file = test.location.file;
  for (let suite: Suite | undefined = test.parent; suite; suite = suite.parent) file = suite.location?.file ?? file;
  return file;
}

const titlesOf = (test: TestCase): string[] => test.titlePath().slice(3).filter(Boolean);

function asFailure({ error, ...found }: ReportedCase): ReportedCase {
  const message = `It passed only on a retry, and the project fails on flaky tests.\n${error?.message ?? ""}`;
  return { ...found, status: "failed", error: { kind: "error", ...error, message } };
}

export default class Reporter {
  private readonly unreported = new Set<TestCase>();
  private readonly running = new Map<string, number>();
  private serverOutput = "";
  private hasLeftTestsOut = false;
  private failsOnFlaky = process.argv.includes("--fail-on-flaky-tests");

  constructor() {
    watchServerLog(() => giveUp(SERVER_IN_THE_WAY));
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin(config: FullConfig, suite: Suite): void {
    keepEvidenceByDefault(config);
    keepSnapshotsByDefault(config);
    this.failsOnFlaky ||= Boolean(config.failOnFlakyTests);
    for (const test of suite.allTests()) this.unreported.add(test);
  }

  onTestBegin(test: TestCase): void {
    const file = fileOf(test);
    this.running.set(file, (this.running.get(file) ?? 0) + 1);
    write({ type: "test-start", file, name: titlesOf(test).join(" > ") });
  }

  onTestEnd(test: TestCase, { errors }: TestResult): void {
    const outage = browserOutageIn(errors[0] ? errorOf(errors[0]).message : "");
    if (outage) giveUp(outage);
    // A retry of a serial group runs its passed tests again, so only the end tells their outcome.
    if (test.retries === 0) this.report(test);
    const file = fileOf(test);
    this.running.set(file, (this.running.get(file) ?? 1) - 1);
    if (this.running.get(file) === 0) write({ type: "file-end", file });
  }

  private report(test: TestCase): void {
    this.unreported.delete(test);
    const found = caseOf({
      file: fileOf(test),
      project: test.parent.project()?.name ?? "",
      titles: titlesOf(test),
      expectedStatus: test.expectedStatus,
      annotations: test.annotations,
      attempts: test.results.map((result) => ({ ...result, attachments: result.attachments.flatMap(asFile) })),
    });
    if (found) write({ type: "case", case: found.flaky && this.failsOnFlaky ? asFailure(found) : found });
    else this.hasLeftTestsOut = true;
  }

  onStdErr(chunk: string | Buffer, test?: TestCase): void {
    if (!test) this.serverOutput = `${this.serverOutput}${chunk}`.slice(-MAX_SERVER_OUTPUT);
  }

  /** One file that cannot be loaded keeps all others from running, so these errors are the whole suite's. */
  onError(error: TestError): void {
    const reported = errorOf(error, "load");
    if (/^(Error: )?No tests found|^Testing stopped early/.test(reported.message)) return;
    const serverOutput = stripVTControlCharacters(this.serverOutput).replace(/^\[[^\]\n]*\] /gm, "");
    const trouble = browserOutageIn(reported.message) ?? serverTroubleIn(reported.message, serverOutput) ?? reported;
    if ("cause" in trouble) write({ type: "doubt", ...trouble });
    else if (/^Timed out waiting .* for the .* to run/.test(trouble.message)) write({ type: "doubt", ...OUT_OF_TIME });
    else write({ type: "case", case: standIn(null, trouble) });
  }

  onEnd({ status }: FullResult): void {
    for (const test of this.unreported) this.report(test);
    // After a failure, the rest of a serial group does not run, and no project that depends on this one.
    const wasCutShort = status === "interrupted" || (status === "failed" && this.hasLeftTestsOut);
    if (!wasCutShort) write({ type: "end" });
  }
}
