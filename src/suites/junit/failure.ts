import { stripVTControlCharacters } from "node:util";
import type { ReportedError } from "../adapter.ts";

/** A `failure` or `error` element. */
export interface Complaint {
  element: "failure" | "error";
  attributes: Record<string, string | undefined>;
  text: string;
}

/** JUnit has no place for the two values, so they are read from the usual wordings. */
const COMPARISONS = [
  /expected: ?<(?<expected>.{0,500}?)> but was: ?<(?<actual>.{0,500})>/i,
  /^ *Expected: +(?<expected>.+)\n *(?:Received|Actual|got): +(?<actual>.+)/im,
  /^ *actual: (?<actual>.+),\n *expected: (?<expected>.+),$/m,
  /^(?:AssertionError: )?assert (?<actual>.{1,500}?) == (?<expected>.+)/m,
  /expected (?<actual>.{1,500}?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.+?)(?: \/\/ |$)/m,
];

function plain(text: string): string {
  return stripVTControlCharacters(text.replace(/&#(27|x1b);/gi, "\u001b")).trim();
}

export function errorOf({ element, attributes, text }: Complaint): ReportedError {
  const body = plain(text);
  const message = plain(attributes.message ?? "") || body || attributes.type || "The report gives no reason.";
  const compared = COMPARISONS.map((form) => form.exec(`${message}\n${body}`)?.groups).find(Boolean);
  return {
    kind: element === "failure" ? "assertion" : "error",
    message,
    stack: attributes.file && attributes.line ? `${body}\n${attributes.file}:${attributes.line}` : body,
    ...(compared ? { expected: compared.expected, actual: compared.actual } : {}),
  };
}
