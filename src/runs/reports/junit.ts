import { firstLine } from "../../base/text.ts";
import { describeFailure, placeOfFailure } from "../../judge/describe-failure.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import type { StoredRun } from "../history.ts";
import type { RunRecord } from "../run-record.ts";
import { gapsOf } from "./wording.ts";

const MAX_VALUE_LENGTH = 10_000;
const UNRUN_RULES = ["unrun-step", "unrun-test"];

interface ReportCase {
  name: string;
  classname: string;
  seconds: number;
  outcome?: { tag: "failure" | "error" | "skipped"; type?: string; message?: string; text?: string };
}

/** XML 1.0 has no way to write control characters or half a surrogate pair. */
function escapeXml(text: string): string {
  return text
    .replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd")
    .replace(/[&<>"]/g, (character) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[character] ?? "&quot;");
}

function attributes(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ` ${name}="${escapeXml(String(value)).replaceAll("\n", "&#10;")}"`).join("");
}

function testCase(test: SuiteTest): ReportCase {
  const { name, file, suite, status, skipReason, failure, durationMs } = test;
  const base = { name, classname: file ?? suite, seconds: durationMs / 1000 };
  if (status !== "failed")
    return status === "skipped" ? { ...base, outcome: { tag: "skipped", message: skipReason } } : base;
  const text = [placeOfFailure(test), ...describeFailure(test, MAX_VALUE_LENGTH)].join("\n");
  if (test.quarantinedUntil)
    return {
      ...base,
      outcome: { tag: "skipped", message: `Failed in quarantine, which ends at ${test.quarantinedUntil}`, text },
    };
  return {
    ...base,
    outcome: { tag: "failure", type: failure?.kind, message: firstLine(failure?.message ?? ""), text },
  };
}

function ownCase(name: string, outcome: ReportCase["outcome"]): ReportCase {
  return { name, classname: "fairgreen", seconds: 0, outcome };
}

/**
 * Whatever keeps a verdict from green is a failing case, so that no CI can show the run as passed. A check that told
 * nothing is a skipped one, as are the steps and tests that no suite runs.
 */
function verdictCases({ verdict, findings, notes, suites, checks }: RunRecord): ReportCase[] {
  if (verdict === "inconclusive" && suites.length === 0)
    return [ownCase("inconclusive", { tag: "error", message: "No suite was run." })];
  const objections = findings.map(({ level, rule, path, message, evidence = [] }) => {
    const name = [`${level} [${rule}]`, path].filter(Boolean).join(" ");
    return ownCase(name, { tag: "failure", type: level, message, text: [message, ...evidence].join("\n") });
  });
  const doubts = suites.flatMap(({ name, doubt }) => {
    if (!doubt) return [];
    const { cause: type, message: text } = doubt;
    return ownCase(`inconclusive ${name}`, { tag: "error", type, message: firstLine(text), text });
  });
  const unrun = notes.filter(({ rule }) => UNRUN_RULES.includes(rule));
  return [
    ...objections,
    ...doubts,
    ...gapsOf({ checks }).map(({ state, title, why }) => ownCase(title, { tag: "skipped", type: state, message: why })),
    ...unrun.map(({ rule, message }) => ownCase(rule, { tag: "skipped", type: rule, message })),
  ];
}

type Totals = Record<"tests" | "failures" | "errors" | "skipped", number>;

const COUNTED_AS = { failure: "failures", error: "errors", skipped: "skipped" } as const;
const noTotals = (): Totals => ({ tests: 0, failures: 0, errors: 0, skipped: 0 });

function count(totals: Totals, { outcome }: ReportCase): void {
  totals.tests++;
  if (outcome) totals[COUNTED_AS[outcome.tag]]++;
}

function caseXml({ name, classname, seconds, outcome }: ReportCase): string {
  const open = `    <testcase${attributes({ name, classname, time: seconds.toFixed(3) })}`;
  if (!outcome) return `${open}/>`;
  const { tag, type, message, text = "" } = outcome;
  return `${open}>\n      <${tag}${attributes({ type, message })}>${escapeXml(text)}</${tag}>\n    </testcase>`;
}

type TestSource = Pick<StoredRun, "record" | "readTests">;

async function* casesBySuite({ record, readTests }: TestSource): AsyncGenerator<[suite: string, found: ReportCase]> {
  for await (const test of readTests()) yield [test.suite, testCase(test)];
  for (const objection of verdictCases(record)) yield ["fairgreen", objection];
}

/** In pieces, and in two passes over the tests, since the totals come first and a run may be huge. */
export async function* junitReport(run: TestSource): AsyncGenerator<string> {
  const all = noTotals();
  const suites = new Map<string, Totals>();
  for await (const [suite, found] of casesBySuite(run)) {
    const totals = suites.get(suite) ?? noTotals();
    suites.set(suite, totals);
    count(totals, found);
    count(all, found);
  }
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes({ name: `fairgreen: ${run.record.verdict}`, ...all })}>\n`;
  let open: string | null = null;
  for await (const [name, found] of casesBySuite(run)) {
    if (name !== open && open !== null) yield "  </testsuite>\n";
    if (name !== open) yield `  <testsuite${attributes({ name, ...suites.get(name) })}>\n`;
    open = name;
    yield `${caseXml(found)}\n`;
  }
  yield `${open === null ? "" : "  </testsuite>\n"}</testsuites>\n`;
}
