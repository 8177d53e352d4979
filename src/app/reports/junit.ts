import { groupBy } from "../../base/lists.ts";
import { firstLine } from "../../base/text.ts";
import { describeFailure, placeOfFailure } from "../../judge/describe-failure.ts";
import type { SuiteTest } from "../../judge/roll-call.ts";
import type { RunRecord } from "../run-record.ts";

const MAX_VALUE_LENGTH = 10_000;

interface Case {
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

function testCase(test: SuiteTest): Case {
  const { name, file, suite, status, failure, durationMs } = test;
  const base = { name, classname: file ?? suite, seconds: durationMs / 1000 };
  if (status !== "failed") return status === "skipped" ? { ...base, outcome: { tag: "skipped" } } : base;
  const text = [placeOfFailure(test), ...describeFailure(test, MAX_VALUE_LENGTH)].join("\n");
  return {
    ...base,
    outcome: { tag: "failure", type: failure?.kind, message: firstLine(failure?.message ?? ""), text },
  };
}

/** Whatever keeps a verdict from green is a failing case, so that no CI can show the run as passed. */
function verdictCases({ findings, suites }: RunRecord): Case[] {
  const base = { classname: "fairgreen", seconds: 0 };
  return [
    ...findings.map(({ level, rule, path, message, evidence = [] }): Case => {
      const outcome = { tag: "failure", type: level, message, text: [message, ...evidence].join("\n") } as const;
      return { ...base, name: [`${level} [${rule}]`, path].filter(Boolean).join(" "), outcome };
    }),
    ...suites.flatMap(({ name, doubt }): Case[] => {
      if (!doubt) return [];
      const outcome = {
        tag: "error",
        type: doubt.cause,
        message: firstLine(doubt.message),
        text: doubt.message,
      } as const;
      return [{ ...base, name: `inconclusive ${name}`, outcome }];
    }),
  ];
}

function totals(cases: Case[]): Record<string, number> {
  const count = (tag: string): number => cases.filter(({ outcome }) => outcome?.tag === tag).length;
  return { tests: cases.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
}

function caseXml({ name, classname, seconds, outcome }: Case): string {
  const open = `    <testcase${attributes({ name, classname, time: seconds.toFixed(3) })}`;
  if (!outcome) return `${open}/>`;
  const { tag, type, message, text = "" } = outcome;
  return `${open}>\n      <${tag}${attributes({ type, message })}>${escapeXml(text)}</${tag}>\n    </testcase>`;
}

export function junitReport(record: RunRecord, tests: SuiteTest[]): string {
  const suites = [...groupBy(tests, ({ suite }) => suite)].map(([name, members]) => ({
    name,
    cases: members.map(testCase),
  }));
  const objections = verdictCases(record);
  if (objections.length > 0) suites.push({ name: "fairgreen", cases: objections });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: `fairgreen: ${record.verdict}`, ...totals(suites.flatMap(({ cases }) => cases)) })}>`,
    ...suites.flatMap(({ name, cases }) => [
      `  <testsuite${attributes({ name, ...totals(cases) })}>`,
      ...cases.map(caseXml),
      "  </testsuite>",
    ]),
    "</testsuites>",
  ].join("\n");
}
