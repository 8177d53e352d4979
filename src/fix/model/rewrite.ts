import { functionsIn } from "../../syntax/functions.ts";
import type { Suspect } from "./suspects.ts";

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

/** The file with the suspect replaced by the last function of its name in the answer. Null if there is none. */
export function withRewrite(suspect: Suspect, answer: string): string | null {
  const fenced = [...answer.matchAll(/^[ \t]*```.*\n([\s\S]*?)(?=^[ \t]*```|(?![\s\S]))(?:[ \t]*```)?/gm)].map(
    ([, code = ""]) => code,
  );
  const blocks = fenced.length > 0 ? fenced : [answer];
  // A method of a JavaScript or Java class parses only inside a class.
  const readings = blocks.flatMap((code) => [`class Holder {\n${code}\n}`, code]);
  const isMethod =
    !/\.(py|go|rs)$/.test(suspect.file) &&
    !/^(async\s+)?(function\b|\(|\w+\s*=>)/.test(suspect.text.slice(suspect.start));
  for (const code of readings.filter((_, index) => isMethod || index % 2 === 1).reverse()) {
    const found = functionsIn(suspect.file, code).findLast(({ name }) => name === suspect.name);
    if (!found) continue;
    const { text, start, end } = suspect;
    const lines = reindented(code.slice(found.start, found.end), indentAt(code, found.start), indentAt(text, start));
    return text.slice(0, start) + lines.join(text.includes("\r\n") ? "\r\n" : "\n") + text.slice(end);
  }
  return null;
}
