import { functionsIn } from "../../syntax/functions.ts";
import type { Suspect } from "../cause/rank.ts";

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf("\n", offset - 1) + 1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

function reindented(code: string, from: string, to: string): string[] {
  const moved = (line: string): string => (line.trim() && line.startsWith(from) ? to + line.slice(from.length) : line);
  return code.split(/\r?\n/).map((line, index) => (index === 0 ? line : moved(line)));
}

/** The function as it would stand at the left margin, with what names it, such as `const f =`. */
export function sourceOf({ text, start, end }: Suspect): string {
  return reindented(text.slice(lineStart(text, start), end).trimStart(), indentAt(text, start), "").join("\n");
}

/** A block that was cut short has no closing fence. */
const FENCED_BLOCK = /^[ \t]*```.*\n([\s\S]*?)(?=^[ \t]*```|(?![\s\S]))(?:[ \t]*```)?/gm;

/** The code in an answer, last block first. A method of JavaScript or Java parses only inside a class. */
function readingsOf(answer: string): string[] {
  const fenced = [...answer.matchAll(FENCED_BLOCK)].map(([, code = ""]) => code);
  const blocks = fenced.length > 0 ? fenced.reverse() : [answer];
  return blocks.flatMap((code) => [code, `class Holder {\n${code}\n}`]);
}

/** The file with the suspect replaced by the last function of its name in the answer. Null if there is none. */
export function withRewrite(suspect: Suspect, answer: string): string | null {
  for (const code of readingsOf(answer)) {
    const found = functionsIn(suspect.file, code).findLast(({ name }) => name === suspect.name);
    if (!found) continue;
    const { text, start, end } = suspect;
    const lines = reindented(code.slice(found.start, found.end), indentAt(code, found.start), indentAt(text, start));
    return text.slice(0, start) + lines.join(text.includes("\r\n") ? "\r\n" : "\n") + text.slice(end);
  }
  return null;
}
