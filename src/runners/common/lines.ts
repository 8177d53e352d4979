import { attempt } from "../../base/attempt.ts";

/** Characters. The rest of a longer line is dropped. */
const MAX_LINE_LENGTH = 200_000;

/** An `onStdout` that hands on whole lines. */
export function byLine(onLine: (line: string) => void, maxLength = MAX_LINE_LENGTH): (chunk: Uint8Array) => boolean {
  const decoder = new TextDecoder();
  let open = "";
  return (chunk) => {
    for (const [index, piece] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        onLine(open.replace(/\r$/, ""));
        open = "";
      }
      open += piece.slice(0, maxLength - open.length);
    }
    return false;
  };
}

/** Null for a line that is not a JSON object, such as a tool's own message among its events. */
export function jsonIn<T>(line: string): T | null {
  return attempt(() => (line.startsWith("{") ? (JSON.parse(line) as T) : null), null);
}
