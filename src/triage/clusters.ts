import { groupBy } from "../base/lists.ts";
import { digestOf, firstLine } from "../base/text.ts";
import type { Contract } from "../contract/contract.ts";
import type { SuiteTest } from "../judge/roll-call.ts";
import type { Frame } from "../suites/results.ts";

const MAX_TITLE_LENGTH = 160;

export interface Cluster {
  /** The same for this cause in every run. */
  signature: string;
  title: string;
  tests: SuiteTest[];
}

/** Leaves out what differs between two failures with one cause: ids, ports, counts and addresses. */
function generalized(message: string): string {
  return firstLine(message)
    .replace(/\b(0x[0-9a-f]+|[0-9a-f]{8}[0-9a-f-]*)\b/gi, "#")
    .replace(/\b\d+(\.\d+)*/g, "#")
    .replace(/ imported from .*| from '[^']*'$/, "");
}

function sourceFrame(test: SuiteTest, isTestSide: (file: string) => boolean): Frame | undefined {
  return test.failure?.stack.find(({ file }) => !isTestSide(file));
}

/** An error is known by what it says and where it was thrown. A wrong answer is known only by its assertion. */
function causeOf(test: SuiteTest, isTestSide: (file: string) => boolean): unknown[] {
  const { suite, failure, file, id } = test;
  const frame = sourceFrame(test, isTestSide);
  if (!failure || failure.kind === "hang" || failure.kind === "exit") return ["test", suite, id];
  if (failure.kind === "assertion" && !frame) {
    const isOwnLine = failure.line !== null && (file === null || failure.file === file);
    return isOwnLine ? ["line", suite, failure.file, failure.line] : ["test", suite, id];
  }
  return ["error", generalized(failure.message), frame?.file, frame?.function];
}

export function clusterFailures(tests: readonly SuiteTest[], contract: Contract): Cluster[] {
  const isTestSide = (file: string): boolean => contract.frozen.has(file) || contract.isTestSide(file);
  const failures = tests.filter(({ status }) => status === "failed");
  const groups = groupBy(failures, (test) => JSON.stringify(causeOf(test, isTestSide)));
  return [...groups].flatMap(([cause, members]) => {
    const [first] = members;
    if (!first) return [];
    const isError = cause.startsWith('["error"');
    const title = isError || first.standIn ? firstLine(first.failure?.message ?? "") : first.name;
    // A line number moves whenever the file is edited; the test's id does not.
    const signature = digestOf(isError ? cause : [first.suite, first.id]);
    return [{ signature, title: (title || first.name).slice(0, MAX_TITLE_LENGTH), tests: members }];
  });
}
