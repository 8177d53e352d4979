import type { ReportedError } from "../adapter.ts";
import { crashIn } from "../stack.ts";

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

export function errorFromDiagnostics(description: string, lines: string[]): ReportedError {
  const fields = fieldsOf(lines);
  const crash = crashIn(fields.get("stderr") ?? "");
  if (crash) return crash;
  const first = (...keys: string[]): string | undefined => keys.map((key) => fields.get(key)).find(Boolean);
  const expected = first("expected", "wanted", "expect") ?? sideOf(fields.get("diff"), "-");
  const actual = first("actual", "found", "got") ?? sideOf(fields.get("diff"), "+");
  const isComparison = expected !== undefined && fields.get("operator") !== "error";
  const exited = description.startsWith("test exited without ending");
  const text = lines.join("\n");
  const stack = fields.get("stack") ?? (fields.size > 0 ? fields.get("at") : text);
  return {
    kind: exited ? "exit" : isComparison ? "assertion" : "error",
    message: first("message", "error") ?? ((fields.size === 0 && text.trim()) || description),
    stack: [stack, fields.get("at"), placeIn(text), fields.get("location")?.replaceAll("'", "")].join("\n"),
    ...(isComparison ? { expected, actual } : {}),
  };
}
