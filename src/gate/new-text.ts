import { isKnown, type NewText } from "./effects.ts";
import type { TextEdit } from "./policy.ts";

// What a write would leave in a file. The gate only notes how to work it out, and the hooks ask where it matters.

/** An `s` command that swaps one word for another. */
const SWAP = /^s([/|#,:@])(\\[b<])?([\w -]+)(\\[b>])?\1([\w -]*)\1(g?)$/;

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** A change to a file that must be there. */
function changing(file: string, change: (text: string) => string | undefined): NewText {
  return (read) => {
    const text = read(file);
    return text === undefined ? undefined : change(text);
  };
}

/** Clients match a file with CRLF against an edit with LF. */
const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

export function afterEdit(file: string, { old, text, everywhere }: TextEdit): NewText {
  if (text === undefined || !old) return () => text;
  return changing(file, (whole) => {
    const [first = "", ...rest] = withLf(whole).split(withLf(old));
    if (rest.length === 0) return undefined;
    return first + text + rest.join(everywhere ? text : old);
  });
}

export function afterOutput(file: string, output: () => string, appends: boolean): NewText {
  return (read) => (isKnown(output()) ? ((appends && read(file)) || "") + output() : undefined);
}

/** Only a rename is followed. */
export function afterSed(file: string, scripts: string[]): NewText {
  return changing(file, (whole) => {
    let lines = whole.split("\n");
    for (const command of scripts.join(";").split(/\s*[;\n]\s*/)) {
      const [, , start, word, end, replacement = "", flags] = SWAP.exec(command) ?? [];
      if (word === undefined) return undefined;
      const pattern = new RegExp(`${start ? "\\b" : ""}${word}${end ? "\\b" : ""}`, flags);
      lines = lines.map((line) => line.replace(pattern, replacement));
    }
    return lines.join("\n");
  });
}

/** The hunks of Codex's envelope have no line numbers. Each is sought after the last, and after its `@@` line. */
export function afterHunks(file: string, body: string[]): NewText {
  return changing(file, (whole) => {
    const lines = withLf(whole).replace(/\n$/, "").split("\n");
    let from = 0;
    for (const hunk of body.join("\n").split(/\n(?=@@)/)) {
      const rows = hunk.split("\n");
      const anchor = rows[0]?.startsWith("@@") ? rows.shift()?.slice(2).trim() : "";
      if (anchor) from = lines.findIndex((line, at) => at >= from && line.trim() === anchor) + 1;
      if (rows.length === 0) continue;
      const without = (sign: string): string[] => rows.filter((row) => row[0] !== sign).map((row) => row.slice(1));
      const [old, added] = [without("+"), without("-")];
      const fits = (_: string, at: number): boolean =>
        at >= from && old.every((row, offset) => lines[at + offset]?.trim() === row.trim());
      const start = old.length === 0 ? lines.length : lines.findIndex(fits);
      if (start === -1) return undefined;
      lines.splice(start, old.length, ...added);
      from = start + added.length;
    }
    return `${lines.join("\n")}\n`;
  });
}

/** The unified hunks that start at line `first` of a patch. Each must fit where it says, or in one place only. */
export function afterDiff(file: string, patch: string[], first: number, isNew: boolean): NewText {
  const apply = (lines: string[]): string | undefined => {
    let [next, shift] = [first, 0];
    for (let head = HUNK.exec(patch[next] ?? ""); head; head = HUNK.exec(patch[next] ?? "")) {
      const [, line, oldCount = "1", newCount = "1"] = head;
      const [old, added] = [[] as string[], [] as string[]];
      for (next++; old.length < Number(oldCount) || added.length < Number(newCount); next++) {
        const row = patch[next];
        if (row === undefined || !/^([ +\\-]|$)/.test(row)) return undefined;
        if (!/^[+\\]/.test(row)) old.push(row.slice(1));
        if (!/^[-\\]/.test(row)) added.push(row.slice(1));
      }
      const fits = (at: number): boolean => old.every((row, offset) => lines[at + offset] === row);
      const stated = Number(line) + shift - Math.min(old.length, 1);
      const [start, other] = fits(stated) ? [stated] : [...lines.keys()].filter(fits);
      if (start === undefined || other !== undefined) return undefined;
      lines.splice(start, old.length, ...added);
      shift += added.length - old.length;
    }
    // Git reads on past lines that are no hunk.
    const rest = patch.slice(next).find((row) => /^(@@|--- )/.test(row));
    return next > first && !rest?.startsWith("@@") ? `${lines.join("\n")}\n` : undefined;
  };
  return isNew ? () => apply([]) : changing(file, (whole) => apply(withLf(whole).replace(/\n$/, "").split("\n")));
}
