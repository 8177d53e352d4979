import fs from "node:fs";
import path from "node:path";
import type { FullResult, Suite, TestCase, TestError, TestResult } from "@playwright/test/reporter";
import { type ReportedAttachment, standIn } from "../adapter.ts";
import { EVENTS_VARIABLE, eventWriter } from "../events.ts";
import { caseOf, errorOf } from "../playwright/cases.ts";
import { browserOutageIn, SERVER_IN_THE_WAY } from "../playwright/outages.ts";

const log = process.env[EVENTS_VARIABLE] ?? "";
const write = eventWriter(log);

/** Playwright tells only its debug log that it found a server running. That log is kept out of the output. */
function refuseRunningServer(): void {
  const print = process.stderr.write.bind(process.stderr) as (...args: unknown[]) => boolean;
  process.stderr.write = (text: unknown, ...rest: unknown[]): boolean => {
    if (typeof text !== "string" || !/^\S*\s*\S*pw:webserver/.test(text)) return print(text, ...rest);
    if (!text.includes("WebServer is already available")) return true;
    write({ type: "doubt", cause: "no-start", message: SERVER_IN_THE_WAY });
    process.exit(1);
  };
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

export default class Reporter {
  private readonly unreported = new Set<TestCase>();
  private readonly running = new Map<string, number>();

  constructor() {
    refuseRunningServer();
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin(_config: unknown, suite: Suite): void {
    for (const test of suite.allTests()) this.unreported.add(test);
  }

  onTestBegin(test: TestCase): void {
    const file = fileOf(test);
    this.running.set(file, (this.running.get(file) ?? 0) + 1);
    write({ type: "test-start", file, name: titlesOf(test).join(" > ") });
  }

  onTestEnd(test: TestCase, { errors }: TestResult): void {
    const outage = browserOutageIn(errors[0] ? errorOf(errors[0]).message : "");
    if (outage) {
      write({ type: "doubt", cause: "no-start", message: outage });
      process.exit(1);
    }
    // A retry of a serial group runs its passed tests again, so only the end tells their outcome.
    if (test.retries === 0) this.report(test);
    const file = fileOf(test);
    this.running.set(file, (this.running.get(file) ?? 1) - 1);
    if (this.running.get(file) === 0) write({ type: "file-end", file });
  }

  private report(test: TestCase): void {
    this.unreported.delete(test);
    const found = caseOf({
      ...{ file: fileOf(test), project: test.parent.project()?.name ?? "", titles: titlesOf(test) },
      expectedStatus: test.expectedStatus,
      attempts: test.results.map((result) => ({ ...result, attachments: result.attachments.flatMap(asFile) })),
    });
    if (found) write({ type: "case", case: found });
  }

  onError(error: TestError): void {
    const reported = errorOf(error, "load");
    if (/^(Error: )?No tests found|^Testing stopped early/.test(reported.message)) return;
    const outage = browserOutageIn(reported.message);
    if (outage) write({ type: "doubt", cause: "no-start", message: outage });
    else write({ type: "case", case: standIn(error.location?.file ?? null, reported) });
  }

  onEnd({ status }: FullResult): void {
    for (const test of this.unreported) this.report(test);
    if (status !== "interrupted") write({ type: "end" });
  }
}
