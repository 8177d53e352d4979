import { firstLine } from "../base/text.ts";
import type { TestResult } from "../runners/results.ts";

/** What in a failure suggests that the test is behind the product. */
interface StaleSign {
  kind: "locator" | "screenshot" | "snapshot";
  /** The locator or the baseline, where the failure names it. */
  subject: string | null;
  evidence: string;
}

const MAX_SUBJECT_LENGTH = 200;

/** Testing Library, Cypress, Selenium and Puppeteer. */
const ELEMENT_NOT_FOUND =
  /Unable to find (an (accessible )?element|a label with|role=)[^\n]*|Expected to find (element|content):[^\n]*|Unable to locate element[^\n]*|No element found for selector[^\n]*|Waiting for selector `[^\n]*/;
/** The first lines of Playwright, Jest and Vitest. */
const SNAPSHOT =
  /^(\w*Error: )?((Snapshot|Screenshot) (`.*` mismatched|comparison failed)|(Timed out \d+ms waiting for )?expect\(.*\)(\.\w+)?\.to(Match(Inline|Aria|File)?|ThrowErrorMatching(Inline)?)Snapshot\b)/;
const NO_BASELINE = "A snapshot doesn't exist";

function unmatchedLocator(message: string): StaleSign | null {
  const sign = (subject: string, what: string): StaleSign => {
    const short = subject.trim().slice(0, MAX_SUBJECT_LENGTH);
    return { kind: "locator", subject: short, evidence: `${what}${short}` };
  };
  const ambiguous = /strict mode violation: (.*) resolved to \d+ elements/.exec(message)?.[1];
  if (ambiguous) return sign(ambiguous, "A locator matches several elements: ");
  const awaited = /^\s*- waiting for ((?:getBy\w+|locator|frameLocator)\(.*\))/im.exec(message)?.[1];
  // An element that was found, and is disabled or says something else, is the product's doing.
  if (awaited)
    return /locator resolved to (?!0 elements)/i.test(message) ? null : sign(awaited, "A locator matches nothing: ");
  const elsewhere = ELEMENT_NOT_FOUND.exec(firstLine(message))?.[0];
  return elsewhere ? sign(elsewhere, "A locator matches nothing. ") : null;
}

export function staleSignOf({ failure, attachments = [] }: TestResult): StaleSign | null {
  if (!failure) return null;
  const locator = unmatchedLocator(failure.message);
  if (locator) return locator;
  const expected = attachments.find(({ kind }) => kind === "expected");
  const subject = expected?.baseline ?? null;
  const isPicture = /\.(png|jpe?g|webp)$/i.test(expected?.baseline ?? expected?.file ?? "");
  if (
    isPicture ||
    /\)\.toHaveScreenshot\(|different from snapshot.*differing pixels/.test(firstLine(failure.message))
  ) {
    return { kind: "screenshot", subject, evidence: `A screenshot differs from ${subject ?? "its baseline"}.` };
  }
  if (firstLine(failure.message).includes(NO_BASELINE))
    return { kind: "snapshot", subject, evidence: "A snapshot has no baseline." };
  if (!expected && !SNAPSHOT.test(failure.message.trimStart())) return null;
  return { kind: "snapshot", subject, evidence: `A snapshot differs from ${subject ?? "the stored one"}.` };
}

/** Not where the thing to capture is missing, which no new baseline cures. */
export function failsOnSnapshot(test: TestResult): boolean {
  const kind = staleSignOf(test)?.kind;
  return kind === "screenshot" || kind === "snapshot";
}

/** A runner may give a value of several lines as one quoted string. */
export const linesOfValue = (value: string): string[] => value.split(/\\n' \+\n *'|\\n|\n/);
