import { styleText } from "node:util";
import { type Paint, unpainted } from "../base/text.ts";

const hasColour = process.stdout.isTTY && process.stdout.hasColors();

export const paint: Paint = hasColour ? (colour, text) => styleText(colour, text) : unpainted;

/** Test names and a model's words reach the terminal. Of all control codes, only colours pass. */
function harmless(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  return text.replace(/(\x1b\[[\d;]*m)|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, (_, colour) => (hasColour && colour) || "");
}

let hasStatusLine = false;

function clearStatus(): void {
  if (hasStatusLine) process.stderr.write("\r\x1b[2K");
  hasStatusLine = false;
}

const LOG_EVERY_MS = 30_000;

let loggedAt = 0;

function logStatus(step: string): void {
  if (performance.now() - loggedAt < LOG_EVERY_MS) return;
  loggedAt = performance.now();
  printAside(step);
}

/** One line that the next replaces. A log gets one now and then. */
export function showStatus(step: string): void {
  if (!process.stderr.isTTY) {
    logStatus(step);
    return;
  }
  clearStatus();
  const line = harmless(step.replaceAll("\n", " ")).slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(paint("dim", line));
  hasStatusLine = true;
}

export function print(text: string): void {
  clearStatus();
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: object): void {
  clearStatus();
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

const WRITE_LENGTH = 64 * 1024;

/** Waits for the reader, so that nothing piles up here. */
export async function printPieces(pieces: AsyncIterable<string>): Promise<void> {
  clearStatus();
  const write = (text: string): Promise<unknown> => new Promise((done) => process.stdout.write(harmless(text), done));
  let pending = "";
  for await (const piece of pieces) {
    pending += piece;
    if (pending.length < WRITE_LENGTH) continue;
    const readerHasLeft = await write(pending);
    if (readerHasLeft) return;
    pending = "";
  }
  await write(pending);
}

export function printAside(text: string): void {
  clearStatus();
  process.stderr.write(`${harmless(text)}\n`);
}

/** Lines up the columns of plain cells. The last is left ragged. */
export function table(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** A table under its headings, or `none` if it has no rows. */
export function listing(headings: string[], rows: string[][], none: string): string {
  return rows.length > 0 ? table([headings, ...rows]).join("\n") : none;
}

export function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
