import { closest } from "fastest-levenshtein";
import type * as z from "zod";
import { configJsonSchema } from "./schema.ts";

export interface ConfigProblem {
  /** The keys that lead to the fault. */
  path: PropertyKey[];
  text: string;
}

interface SchemaNode {
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode | boolean;
  items?: SchemaNode;
  anyOf?: SchemaNode[];
}

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  object: "a mapping of keys",
  record: "a mapping of keys",
  string: "text",
};

function validKeys(node: SchemaNode | boolean | undefined, path: PropertyKey[]): string[] {
  if (typeof node !== "object") return [];
  if (node.anyOf) return node.anyOf.flatMap((option) => validKeys(option, path));
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(node.properties ?? {});
  return validKeys(node.properties?.[String(key)] ?? node.items ?? node.additionalProperties, rest);
}

function nameOf(path: PropertyKey[]): string {
  return path.length === 0 ? "the file" : path.map(String).join(".");
}

export function unknownKey(path: PropertyKey[], key: string, valid: readonly string[]): ConfigProblem {
  return {
    path: [...path, key],
    text: `unknown key "${key}" in ${nameOf(path)}. The nearest valid key is "${closest(key, valid)}".`,
  };
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "a mapping" : JSON.stringify(value);
}

function requirement(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin === "string") return "must have some text";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "invalid_union":
      return issue.errors
        .flatMap((option) => option.slice(0, 1).map(requirement))
        .join(", or ")
        .replaceAll("or must be", "or");
    default:
      return issue.code === "invalid_format" && issue.format === "url" ? "must be an http(s) URL" : issue.message;
  }
}

/** The one form of a key that the value's type shows was meant, if there is one. */
function meantOption(issue: z.core.$ZodIssueInvalidUnion): z.core.$ZodIssue[] | undefined {
  const isWrongForm = ({ code, path }: z.core.$ZodIssue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const meant = issue.errors.filter((option) => !option.some(isWrongForm));
  return meant.length === 1 ? meant[0] : undefined;
}

export function describeIssue(issue: z.core.$ZodIssue, parent: PropertyKey[] = []): ConfigProblem[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    const valid = validKeys(configJsonSchema(), path);
    return issue.keys.map((key) => unknownKey(path, key, valid));
  }
  const meant = issue.code === "invalid_union" ? meantOption(issue) : undefined;
  if (meant) return meant.flatMap((inner) => describeIssue(inner, path));
  if (issue.code === "custom") return [{ path, text: `${nameOf(path)} ${issue.message}.` }];
  const given = issue.input === undefined ? "it is missing" : `found ${shown(issue.input)}`;
  return [{ path, text: `${nameOf(path)} ${requirement(issue)}; ${given}.` }];
}
