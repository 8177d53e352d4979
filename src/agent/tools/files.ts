import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { lstat, readStart } from "../../base/files.ts";
import { groupBy, unique } from "../../base/lists.ts";
import type { Scrubber } from "../../base/secrets.ts";
import { decodeText } from "../../base/text.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { withoutGitRedirects } from "../../repo/git.ts";
import { readTexts } from "../../repo/trees.ts";
import { runProcess } from "../../sandbox/process.ts";
import { defineTool, type Tool, ToolProblem } from "../tool.ts";
import type { Workbench } from "../workbench.ts";
import { restored, restorerFor } from "./placeholders.ts";

const MAX_FILE_BYTES = 5 * 1024 * 1024;
const MAX_READ_LENGTH = 15_000;
const MAX_LINE_LENGTH = 500;
const MAX_MATCHES = 100;
const FEW_MATCHES = 20;
const USUAL_CONTEXT_LINES = 2;
const MAX_CONTEXT_LINES = 30;
const SEARCH_TIMEOUT_MS = 30_000;

function readFile(file: string, absolute: string): Buffer {
  const stats = lstat(absolute);
  if (!stats?.isFile()) throw new ToolProblem(`${file} is not a file.`);
  if (stats.size > MAX_FILE_BYTES) throw new ToolProblem(`${file} is over the limit of 5 MB.`);
  const bytes = fs.readFileSync(absolute);
  if (bytes.includes(0)) throw new ToolProblem(`${file} is not text.`);
  return bytes;
}

/** As many numbered lines as fit, from `first`. */
export function numberedLines(text: string, first: number, count = Number.POSITIVE_INFINITY): string {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  let shown = "";
  let number = first;
  for (; number <= lines.length && number < first + count && shown.length < MAX_READ_LENGTH; number++) {
    shown += `${number}\t${lines[number - 1]?.slice(0, MAX_LINE_LENGTH)}\n`;
  }
  return number <= lines.length || shown === "" ? `${shown}[The file has ${lines.length} lines.]` : shown;
}

export function readTool(bench: Workbench): Tool {
  const input = z.object({
    path: z.string(),
    line: z.int().positive().optional().describe("The first line to show."),
    end_line: z.int().positive().optional().describe("The last line to show."),
  });
  const description = "Shows a file or a range of its lines, with their numbers, or lists a folder.";
  return defineTool(description, input, async ({ path: given, line = 1, end_line = Number.POSITIVE_INFINITY }) => {
    if (end_line < line) throw new ToolProblem("end_line must not be before line.");
    const { file, absolute } = bench.locate(given, "read");
    if (!lstat(absolute)?.isDirectory()) {
      // Before it is cut into pages, or a key would lose the header by which it is known.
      return numberedLines(scrubberOf(bench.context)(decodeText(readFile(file, absolute))), line, end_line - line + 1);
    }
    const entries = fs.readdirSync(absolute, { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).join("\n");
  });
}

/** As grep shows them: `file:3:` before a match, `file-2-` before a line beside one, and `--` between two stretches. */
export function matchesWithContext(file: string, lines: string[], matches: number[], around: number): string[] {
  const beside = matches.flatMap((at) => Array.from({ length: 2 * around + 1 }, (_, step) => at - around + step));
  const numbers = unique(beside).filter((number) => lines[number - 1] !== undefined);
  return numbers.flatMap((number, index) => {
    const mark = matches.includes(number) ? ":" : "-";
    const shown = `${file}${mark}${number}${mark}${lines[number - 1]}`.slice(0, MAX_LINE_LENGTH);
    return around > 0 && numbers[index + 1] !== number + 1 ? [shown, "--"] : [shown];
  });
}

export function searchTool(bench: Pick<Workbench, "context" | "tree">): Tool {
  const input = z.object({
    pattern: z.string().min(1).describe("A POSIX extended regular expression."),
    path: z.string().optional().describe("A folder or a glob to search in."),
    context: z
      .int()
      .min(0)
      .max(MAX_CONTEXT_LINES)
      .optional()
      .describe(`Lines to show on each side of a match. Without it, ${USUAL_CONTEXT_LINES} if there are few matches.`),
  });
  const description = "Finds matching lines in the project's files.";
  return defineTool(description, input, async ({ pattern, path: within, context }) => {
    const { repo, signal } = bench.context;
    const { end, output } = await runProcess({
      argv: ["git", "grep", "-nzIE", "--no-color", "-e", pattern, bench.tree, "--", within || "."],
      cwd: repo.root,
      env: withoutGitRedirects(process.env),
      timeoutMs: SEARCH_TIMEOUT_MS,
      signal,
    });
    if (end === "timeout") return "The search took too long. Use a simpler pattern.";
    const scrub = scrubberOf(bench.context);
    const lines = output.replaceAll(`${bench.tree}:`, "").split("\n").filter(Boolean);
    const matches = lines.slice(0, MAX_MATCHES).map((line) => line.split("\0"));
    const located = matches.filter(([, at]) => at);
    const byFile = groupBy(located, ([file = ""]) => file);
    const texts = await readTexts(repo, bench.tree, [...byFile.keys()]);
    const around = context ?? (matches.length <= FEW_MATCHES ? USUAL_CONTEXT_LINES : 0);
    const found = [...byFile].flatMap(([file, inFile]) => {
      // Each line is taken from its whole file, scrubbed, since a key is known only by its header.
      const text = scrub(texts.get(file) ?? "").replace(/\r?\n$/, "");
      const numbers = inFile.map(([, at]) => Number(at));
      return matchesWithContext(file, text.split(/\r?\n/), numbers, around);
    });
    const complaints = matches.flatMap(([said = "", at]) => (at ? [] : scrub(said).slice(0, MAX_LINE_LENGTH)));
    const shown = [...complaints, ...found].join("\n");
    if (lines.length <= MAX_MATCHES && shown.length <= MAX_READ_LENGTH) return shown || "No match.";
    return `${shown.slice(0, MAX_READ_LENGTH)}\n[There are more. Narrow the search.]`;
  });
}

/** Works on bytes, so that a BOM, the line endings and any other encoding stay as they were. */
function replaceOnce(file: string, bytes: Buffer, oldText: string, newText: string): Buffer {
  const encode = (text: string): Buffer => Buffer.from(bytes.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
  const old = bytes.includes(encode(oldText)) ? encode(oldText) : Buffer.from(oldText);
  const at = bytes.indexOf(old);
  if (at < 0) throw new ToolProblem(`old_text is not in ${file}. Read the file, and copy the text exactly.`);
  if (bytes.includes(old, at + 1))
    throw new ToolProblem(`old_text is in ${file} more than once. Add the lines around it.`);
  return Buffer.concat([bytes.subarray(0, at), encode(newText), bytes.subarray(at + old.length)]);
}

/** A file's bytes after a model's edit, in which placeholders stand for the file's secrets. Without `oldText`, all is new. */
export function edited(
  file: string,
  bytes: Buffer,
  { oldText, newText }: { oldText: string | undefined; newText: string },
  scrub: Scrubber,
): Buffer {
  const fileText = decodeText(bytes);
  const text = restored(file, fileText, newText, scrub);
  return oldText ? replaceOnce(file, bytes, restorerFor(fileText, scrub)(oldText), text) : Buffer.from(text);
}

export function editTool(bench: Workbench): Tool {
  const input = z.object({
    path: z.string(),
    old_text: z.string().optional().describe("Must be in the file exactly once. Leave it out to write the whole file."),
    new_text: z.string(),
  });
  const description = "Replaces a piece of a file, or writes a file.";
  return defineTool(description, input, async ({ path: given, old_text, new_text }) => {
    const { file, absolute } = bench.locate(given, "write");
    bench.clear({ kind: "write", path: absolute, cwd: bench.folder });
    if (lstat(absolute)?.isFile() === false) throw new ToolProblem(`${file} is not a file.`);
    const bytes = old_text ? readFile(file, absolute) : (readStart(absolute, MAX_FILE_BYTES) ?? Buffer.alloc(0));
    const content = edited(file, bytes, { oldText: old_text, newText: new_text }, scrubberOf(bench.context));
    const before = bench.tree;
    fs.mkdirSync(path.dirname(absolute), { recursive: true });
    fs.writeFileSync(absolute, content);
    const takenBack = await bench.settle();
    if (takenBack) return takenBack.trim();
    return bench.tree === before
      ? `Nothing changed that git tracks: ${file} is ignored, or was like that.`
      : `Edited ${file}.`;
  });
}
