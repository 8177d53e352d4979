import { pathToFileURL } from "node:url";
import type { ReportedError } from "../plan.ts";
import type { Frame } from "../results.ts";

/** Longer lines are data, not frames. The limit also bounds the patterns below. */
const MAX_FRAME_LENGTH = 1000;

const FRAME_FORMS = [
  /^(?:at:? )?(?:async )?(?<name>.*?) \((?<file>.+):(?<line>\d+):\d+\)(?: \{)?$/,
  /^(?:at:? |❯ )?(?:async )?(?<file>(?:file:\/\/)?\/.+?|\S+?):(?<line>\d+)(?::\d+)?(?: \{)?$/,
  /^❯ (?<name>\S+) (?<file>.+):(?<line>\d+):\d+$/,
];

/** Python prints the outermost call first. */
const OUTERMOST_FIRST = [
  /^File "(?<file>.+)", line (?<line>\d+)(?:, in (?<name>.+))?$/,
  /^(?<file>\S+\.py):(?<line>\d+): ?(?:in (?<name>\S+)|\w*)$/,
];

function parseFrame(text: string, forms: readonly RegExp[]): Frame[] {
  if (text.length > MAX_FRAME_LENGTH) return [];
  for (const form of forms) {
    const { file, line, name } = form.exec(text)?.groups ?? {};
    if (file && /\.\w+(\?.*)?$/.test(file)) return [{ file, line: Number(line), ...(name ? { function: name } : {}) }];
  }
  return [];
}

/** The frames of a printed JavaScript or Python stack, innermost first. */
export function parseStack(stack: string): Frame[] {
  const inForms = (forms: readonly RegExp[]): Frame[] =>
    stack.split("\n").flatMap((line) => parseFrame(line.trim(), forms));
  const [frames, reversed] = [inForms([...FRAME_FORMS, ...OUTERMOST_FIRST]), inForms(OUTERMOST_FIRST)];
  return frames.length === reversed.length ? frames.reverse() : frames;
}

export function withoutFrames(text: string): string {
  return text
    .split("\n")
    .filter((line) => !/^\s+at /.test(line))
    .join("\n")
    .trim();
}

/** The last uncaught error that Node or Python printed in this output. */
export function crashIn(output: string): ReportedError | null {
  const lines = output.split("\n");
  const index = lines.findLastIndex((line) => /^\[?[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/.test(line));
  if (index < 0) return null;
  const after = lines.slice(index, index + 60);
  const messageLines = after.findIndex((line) => /^\s+at /.test(line));
  // Node prints the place of a syntax error a few lines above the message, and Python its whole stack.
  const traceback = lines.lastIndexOf("Traceback (most recent call last):", index);
  const before = lines.slice(traceback < 0 ? Math.max(0, index - 5) : traceback, index);
  return {
    kind: "load",
    message: after.slice(0, Math.max(1, messageLines)).join("\n"),
    stack: [...before, ...after].join("\n"),
  };
}

/** As `crashIn`, but only an error that names one of the project's own files. Any other is the runner's trouble. */
export function projectCrashIn(output: string, root: string): ReportedError | null {
  const crash = crashIn(output);
  // A script that is missing altogether is named too, but nothing required it.
  if (!crash || /requireStack: \[\]/.test(output)) return null;
  const text = String(crash.stack).replaceAll(pathToFileURL(root).href, root);
  const named = text.split(`${root}/`).slice(1);
  return named.some((rest) => !/^\S*(node_modules|site-packages)\b/.test(rest)) ? crash : null;
}
