import type { Fields } from "../../clients/dialect.ts";

export const isFields = (value: unknown): value is Fields => typeof value === "object" && value !== null;

export function textAt(fields: Fields, ...keys: string[]): string | undefined {
  return keys.map((key) => fields[key]).find((value) => typeof value === "string");
}

export function requireText(fields: Fields, ...keys: string[]): string {
  const text = textAt(fields, ...keys);
  if (text === undefined) throw new Error(`the hook's input has no ${keys[0]}`);
  return text;
}
