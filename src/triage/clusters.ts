import type { PathTest } from "../base/globs.ts";
import { digestOf, firstLine } from "../base/text.ts";
import type { Contract } from "../contract/contract.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import type { Frame, TestResult } from "../runners/results.ts";
import { staleSignOf } from "./signs.ts";

const MAX_TITLE_LENGTH = 160;

export interface Cause {
  /** The same for this cause in every run. */
  signature: string;
  title: string;
}

export interface Cluster extends Cause {
  tests: SuiteTest[];
}

/** Leaves out what differs between two failures with one cause: ids, ports, counts and addresses. */
function generalized(message: string): string {
  return firstLine(message)
    .replace(/\b(0x[0-9a-f]+|[0-9a-f]{8}[0-9a-f-]*)\b/gi, "#")
    .replace(/\b\d+(\.\d+)*/g, "#")
    .replace(/ imported from .*| from '[^']*'$/, "");
}

function shortened(title: string): string {
  return title.length > MAX_TITLE_LENGTH ? `${title.slice(0, MAX_TITLE_LENGTH - 1)}…` : title;
}

function sourceFrame(test: SuiteTest, isTestSide: (file: string) => boolean): Frame | undefined {
  return test.failure?.stack.find(({ file }) => !isTestSide(file));
}

const TEXT = String.raw`'(?:\\.|[^'\\])*'|/(?:\\.|[^/\\])+/`;
const LINK = new RegExp(String.raw`\w+\((?:${TEXT}|\((?:${TEXT}|[^()])*\)|[^()])*\)`, "g");
const NARROWS = /^(filter|nth|first|last|and|or)\(/;

/**
 * What comes before a locator's last link picks a row, and a page object is asked for many. So those words are left out
 * where the last link has words of its own, or where one function of a helper holds it.
 */
function locatorCause({ failure, file }: SuiteTest, subject: string): unknown[] {
  const links = subject.match(LINK) ?? [];
  const last = links.findLastIndex((link) => !NARROWS.test(link));
  if (links.length < 2 || !/^(getBy|locator|frameLocator)/.test(subject)) return [subject];
  const isTelling = last > 0 && !/^(getByRole|locator)\('[a-z]+'\)$/.test(links[last] ?? "");
  const [frame] = failure?.stack ?? [];
  const helper = frame && frame.file !== file ? [frame.file, frame.function] : null;
  if (!isTelling && !helper) return [subject];
  const bare = links.map((link, at) => (at === last ? link : link.replace(/^(getByRole\('\w+'|\w+\().*/s, "$1")));
  return [bare, isTelling ? null : helper];
}

/** An error is known by what it says and where it was thrown. A wrong answer is known only by its assertion. */
function causeOf(test: SuiteTest, isTestSide: (file: string) => boolean): unknown[] {
  const { suite, failure, file, id } = test;
  const frame = sourceFrame(test, isTestSide);
  if (!failure || failure.kind === "hang" || failure.kind === "exit") return ["test", suite, id];
  // Every locator that times out says the same in its first line, and one locator fails in many ways.
  const sign = staleSignOf(test);
  if (sign?.kind === "locator") return ["locator", suite, ...locatorCause(test, sign.subject ?? "")];
  if (failure.kind === "assertion" && !frame) {
    const isOwnLine = failure.line !== null && (file === null || failure.file === file);
    return isOwnLine ? ["line", suite, failure.file, failure.line] : ["test", suite, id];
  }
  const awaited = /^\s*- waiting for .*/m.exec(failure.message) ?? [];
  return ["error", generalized(failure.message), frame?.file, frame?.function, ...awaited];
}

/** A test that passed on a retry, with the failure of the try before. Any other stays as it is. */
export function withFailedTry<T extends TestResult>(test: T): T {
  return test.failedTry ? { ...test, failure: test.failedTry } : test;
}

export function testSideOf(contract: Contract): PathTest {
  return (file) => contract.frozen.has(file) || contract.isTestSide(file);
}

/** Names the cause of each failure of one run, one at a time. */
export function causeFinder(isTestSide: PathTest): (test: SuiteTest) => Cause {
  const firstOnLine = new Map<string, Cause>();
  return (test) => {
    if (test.cause) return test.cause;
    const parts = causeOf(test, isTestSide);
    const [kind] = parts;
    const key = JSON.stringify(parts);
    const said = kind === "locator" ? (staleSignOf(test)?.evidence ?? "") : firstLine(test.failure?.message ?? "");
    const isShared = kind === "error" || kind === "locator";
    const title = isShared || test.standIn ? said : test.name;
    // A line number moves whenever the file is edited; the test's id does not.
    const cause = firstOnLine.get(key) ?? {
      signature: digestOf(isShared ? key : [test.suite, test.id]),
      title: shortened(title || test.name),
    };
    if (kind === "line") firstOnLine.set(key, cause);
    return cause;
  };
}

export function clusterFailures(tests: readonly SuiteTest[], contract: Contract): Cluster[] {
  const findCause = causeFinder(testSideOf(contract));
  const clusters = new Map<string, Cluster>();
  for (const test of tests.filter(({ status }) => status === "failed")) {
    const cause = findCause(test);
    const cluster = clusters.get(cause.signature) ?? { ...cause, tests: [] };
    cluster.tests.push(test);
    clusters.set(cause.signature, cluster);
  }
  return [...clusters.values()];
}
