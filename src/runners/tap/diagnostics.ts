import { valuesIn } from "../common/comparison.ts";
import { crashIn } from "../common/stack.ts";
import type { ReportedError } from "../plan.ts";

/**
 * The top-level keys of a YAML block, each with its text as printed. tape and old tap print values that are not valid
 * YAML, and a parser would drop the whole block.
 */
function fieldsOf(lines: string[]): Map<string, string> {
  const indent = lines[0]?.search(/\S/) ?? 0;
  const fields = new Map<string, string[]>();
  let value: string[] = [];
  for (const line of lines) {
    const [, key, rest = ""] = /^(\w+):(?: +(.*))?$/s.exec(line.slice(indent)) ?? [];
    if (key) {
      value = /^[|>][-+\d]*$/.test(rest) ? [] : [rest];
      fields.set(key, value);
    } else {
      value.push(line.slice(indent + 2));
    }
  }
  return new Map([...fields].map(([key, text]) => [key, text.join("\n").trim()]));
}

/** Modern tap gives a diff in place of the two values, with the expected side as the old one. */
function sideOf(diff: string | undefined, sign: "+" | "-"): string | undefined {
  const lines = diff
    ?.split("\n")
    .filter((line) => !/^(---|\+\+\+|@@) /.test(line) && [sign, " "].includes(line[0] ?? ""));
  return lines?.length ? lines.map((line) => line.slice(1)).join("\n") : undefined;
}

/** Producers give the place as `at: name (file:1:2)`, or as keys for the file and the line, in or outside `at`. */
function placeIn(text: string): string {
  const file = /^ *(?:file|fileName): +["']?(.*[^"'\n])/m.exec(text)?.[1];
  const line = /^ *(?:line|lineNumber): +(\d+)/m.exec(text)?.[1];
  return file && line ? `${file}:${line}` : "";
}

function unquoted(text = ""): string {
  return text.replace(/^(["'])(.*)\1$/s, "$2");
}

/** AVA prints a map from labels to texts, as in `'Value is not truthy:': 'false'`. */
function withoutLabelSyntax(details = ""): string {
  return details.replace(/^(?:'(.*?:)'|(\S.*?:)): (?:[|>][-+\d]*$|(.*))/gm, (_, quoted, plain, value) =>
    `${quoted ?? plain} ${unquoted(value)}`.trimEnd(),
  );
}

export function errorFromDiagnostics(description: string, lines: string[]): ReportedError {
  const fields = fieldsOf(lines);
  const crash = crashIn(fields.get("stderr") ?? "");
  if (crash) return crash;
  const first = (...keys: string[]): string | undefined => keys.map((key) => fields.get(key)).find(Boolean);
  const text = lines.join("\n");
  // Mocha prints a message and a stack as bare lines.
  const isBare = !/^ *(at|stack|message|error|operator|name|file|duration_ms|exit(Code)?):/m.test(text);
  const diff = first("diff");
  const expected = first("expected", "wanted", "expect") ?? sideOf(diff, "-");
  const actual = first("actual", "found", "got") ?? sideOf(diff, "+");
  const values = expected === undefined ? valuesIn(text) : { expected, actual };
  const isComparison = values.expected !== undefined && first("operator") !== "error";
  // AVA also calls what a test threw an `AssertionError`, but then names no assertion.
  const isAssertion = isComparison || fields.has("assertion");
  const exited = description.startsWith("test exited without ending") || fields.has("exitCode");
  const said = [unquoted(first("message", "error")), withoutLabelSyntax(first("details", "values"))];
  const places = [first("stack"), first("at"), placeIn(text), unquoted(first("location"))];
  return {
    kind: exited ? "exit" : isAssertion ? "assertion" : "error",
    message: (isBare ? text.trim() : said.filter(Boolean).join("\n")) || description,
    stack: isBare ? text : places.join("\n"),
    ...(isComparison ? values : {}),
  };
}
