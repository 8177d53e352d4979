import { clip, indent } from "../base/text.ts";
import type { TestResult } from "../runners/results.ts";
import type { SuiteTest } from "./test-inventory.ts";

export function placeOfFailure({ failure, file, suite }: SuiteTest): string {
  return [failure?.file ?? file ?? suite, failure?.line].filter(Boolean).join(":");
}

function labelled(label: string, value: string): string {
  return `${label.padEnd(10)}${value.trimEnd().replaceAll("\n", `\n${" ".repeat(10)}`)}`;
}

/** Why a test failed, for a person or a model. `maxLength` bounds each value. */
export function describeFailure({ failure, file: testFile }: TestResult, maxLength: number): string[] {
  if (!failure) return [];
  const { message, expected, actual, stack } = failure;
  const hasValues = expected !== undefined && actual !== undefined;
  // With both values at hand, the rest of the message is the runner's diff of them.
  const said = hasValues ? (message.trim().split("\n")[0] ?? "") : message.trim();
  const origin = stack.filter(({ file, line }) => file !== failure.file || line !== failure.line).slice(0, 3);
  // An inherited or shared test fails in the same place for each file that runs it.
  const isFileShown = [{ file: failure.file ?? testFile }, ...origin].some(({ file }) => file === testFile);
  return [
    clip(said, maxLength),
    expected === undefined ? "" : labelled("expected", clip(expected, maxLength)),
    actual === undefined ? "" : labelled("actual", clip(actual, maxLength)),
    ...origin.map((frame) => `at ${frame.file}:${frame.line}${frame.function ? ` (${frame.function})` : ""}`),
    testFile && !isFileShown ? `run by ${testFile}` : "",
  ].filter(Boolean);
}

const MAX_LISTED = 8;
const MAX_LISTED_VALUE_LENGTH = 1500;

/** A heading and the first few failures, for a model. Empty if there are none. */
export function describeFailures(heading: string, tests: readonly SuiteTest[]): string {
  if (tests.length === 0) return "";
  const listed = tests.slice(0, MAX_LISTED).map((test) => {
    const state = test.status === "failed" ? [] : [test.flaky ? "It passed only on a retry." : "It was skipped."];
    const details = [...state, ...describeFailure(test, MAX_LISTED_VALUE_LENGTH)];
    return `- ${test.name} (${placeOfFailure(test)})\n${indent(details.join("\n"), 2)}`;
  });
  if (tests.length > MAX_LISTED) listed.push(`- and ${tests.length - MAX_LISTED} more`);
  return [heading, ...listed].join("\n");
}
