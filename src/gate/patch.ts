import { absolute } from "./disk.ts";
import type { Effect, NewText } from "./effects.ts";
import { afterDiff, afterHunks } from "./new-text.ts";

const ENVELOPE_HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;
const MOVE_HEADER = /^(rename from|rename to|copy to) (.+)$/;
const MODE_HEADER = /^diff --git (\S+) \1$/;
const NO_FILE = "/dev/null";

interface PatchedFile {
  file: string;
  action: "write" | "named" | "moved";
  text?: NewText;
}

function envelopeChanges(lines: string[], cwd: string): PatchedFile[] {
  const changes: PatchedFile[] = [];
  let body: string[] = [];
  for (const line of lines) {
    const [, header, name] = ENVELOPE_HEADER.exec(line) ?? [];
    if (line.startsWith("*** End Patch")) body = [];
    else if (!header && !line.startsWith("***")) body.push(line);
    if (name === undefined) continue;
    const [file, updated, rows] = [name.trim(), changes.at(-1), [] as string[]];
    const isMove = header === "Move to" && updated !== undefined;
    const added: NewText = () => rows.map((row) => `${row.slice(1)}\n`).join("");
    const text = header === "Add File" ? added : afterHunks(absolute(cwd, isMove ? updated.file : file), rows);
    if (isMove) updated.action = "moved";
    changes.push({ file, text, action: header === "Delete File" ? "named" : "write" });
    body = rows;
  }
  return changes;
}

/** Git quotes an unusual name, with its bytes in octal; `diff` puts a date after a tab. */
function headerName(text: string): string {
  const name = (text.split("\t")[0] ?? "").trim();
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
    );
  return Buffer.from(bytes, "latin1").toString();
}

function stripped(name: string, strip: number | undefined): string {
  return strip === undefined ? name.replace(/^[ab]\//, "") : name.split("/").slice(strip).join("/");
}

function diffChangesAt(lines: string[], index: number, cwd: string, strip: number | undefined): PatchedFile[] {
  const [line = "", next = ""] = [lines[index], lines[index + 1]];
  const [, move, moved] = MOVE_HEADER.exec(line) ?? [];
  if (moved !== undefined) return [{ file: headerName(moved), action: move === "rename from" ? "moved" : "write" }];
  // A change of mode, or of an empty or binary file, has no other header.
  const [, named] = MODE_HEADER.exec(line.replace(/ [ab]\//g, " ")) ?? [];
  const isSaidBelow = next.startsWith("--- ") || (next.startsWith("index ") && lines[index + 2]?.startsWith("--- "));
  if (named !== undefined && !isSaidBelow)
    return [{ file: named, action: next.startsWith("deleted") ? "named" : "write" }];
  const unified = line.startsWith("--- ") && next.startsWith("+++ ");
  if (!unified && !(line.startsWith("*** ") && next.startsWith("--- "))) return [];
  const names = [headerName(line.slice(4)), headerName(next.slice(4))];
  const action = names[1] === NO_FILE ? "named" : "write";
  const [file = "", other] = new Set(names.filter((name) => name !== NO_FILE).map((name) => stripped(name, strip)));
  if (other !== undefined) return [file, other].map((each) => ({ file: each, action }));
  return file ? [{ file, action, text: afterDiff(absolute(cwd, file), lines, index + 2, names[0] === NO_FILE) }] : [];
}

/** Reads Codex's envelope, and unified or context diffs. `strip` is the number that `patch -p` takes. */
export function patchEffects(patch: string, cwd: string, strip?: number): Effect[] {
  const lines = patch.split(/\r?\n/);
  const inEnvelope = envelopeChanges(lines, cwd);
  const inDiff = lines.flatMap((_, index) => diffChangesAt(lines, index, cwd, strip));
  return [...inEnvelope, ...inDiff].map(({ file, action, text }): Effect => {
    const path = absolute(cwd, file);
    return action === "write" ? { kind: "write", path, text } : { kind: "remove", path, how: action };
  });
}
