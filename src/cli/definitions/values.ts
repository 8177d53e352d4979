import { InvalidArgumentError } from "commander";

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!(value > 0 && value <= 1_000_000)) throw new InvalidArgumentError("It must be a number above 0.");
  return value;
}

export function isoTime(text: string): string {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError("Write it as 2026-03-01 or 2026-03-01T14:30.");
  return new Date(time).toISOString();
}

export const count = (text: string): number => Math.ceil(positiveNumber(text));
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}
