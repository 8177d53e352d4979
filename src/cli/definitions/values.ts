import { InvalidArgumentError } from "commander";

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (value > 0 && value <= 1_000_000) return value;
  throw new InvalidArgumentError("It must be a number above 0, and at most 1000000.");
}

export function isoTime(text: string): string {
  const day = text.slice(0, 10);
  const time = Date.parse(text === day ? `${day}T00:00` : text);
  // Date would take February 30 for a day in March.
  if (!Number.isNaN(time) && new Date(day).toJSON()?.slice(0, 10) === day) return new Date(time).toISOString();
  throw new InvalidArgumentError("Write a day that exists, as in 2026-03-01 or 2026-03-01T14:30.");
}

export const count = (text: string): number => Math.ceil(positiveNumber(text));
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}
