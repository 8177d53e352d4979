import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Readable } from "node:stream";
import { attempt, tolerating } from "./attempt.ts";
import { Refusal } from "./refusal.ts";
import { decodeText } from "./text.ts";

const ABSENT = ["ENOENT", "ENOTDIR", "EISDIR"];

export function readBytes(file: string): Buffer | null {
  return tolerating(ABSENT, () => fs.readFileSync(file), null);
}

/** At most this many bytes, for a file that a person names: it may be huge, or a pipe without an end. */
export function readStart(file: string, maxBytes: number): Buffer | null {
  if (!fs.existsSync(file) || fs.statSync(file).isDirectory()) return null;
  const [descriptor, bytes] = [fs.openSync(file, "r"), Buffer.allocUnsafe(maxBytes)];
  try {
    let length = 0;
    for (let read = 1; read > 0 && length < maxBytes; length += read) {
      read = fs.readSync(descriptor, bytes, length, maxBytes - length, null);
    }
    return bytes.subarray(0, length);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function readText(file: string): string | null {
  const bytes = readBytes(file);
  return bytes && decodeText(bytes);
}

/** For JSON that Fairgreen wrote itself. */
export function readJson<T>(file: string): T | null {
  const text = readText(file);
  try {
    return text === null ? null : (JSON.parse(text) as T);
  } catch {
    throw new Refusal("STATE_DAMAGED", {
      problem: `${file} is damaged, as a power cut can leave it.`,
      remedy: "Remove it. If it was a seal, check your tests and run `fairgreen freeze` again.",
    });
  }
}

export async function sha256OfFile(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

/** For JSON values that Fairgreen wrote itself, one a line. Only a line feed ends a line. */
export async function* readJsonLines<T>(stream: Readable): AsyncGenerator<T> {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = `${rest}${chunk}`.split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as T;
  }
}

/** A reader, or a crash, sees the old bytes or the new, never a part. */
export function writeAtomically(file: string, data: string | Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = path.join(path.dirname(file), `.fairgreen-${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(draft, data);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

export function writeJson(file: string, value: unknown): void {
  writeAtomically(file, `${JSON.stringify(value)}\n`);
}

export function lstat(file: string): fs.Stats | undefined {
  return tolerating(["ENOTDIR"], () => fs.lstatSync(file, { throwIfNoEntry: false }), undefined);
}

/** `mode` is made of `fs.constants.R_OK` and its like. */
export function canAccess(file: string, mode: number): boolean {
  return attempt(() => fs.accessSync(file, mode), "denied") !== "denied";
}

/** None for a folder that is not there. */
export function namesIn(folder: string): string[] {
  return tolerating(ABSENT, () => fs.readdirSync(folder), []);
}

/** True for the folder itself too. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** The path from `root`, with forward slashes as git writes it; null outside `root`. */
export function repoPath(root: string, file: string): string | null {
  const absolute = path.resolve(root, file);
  return isInside(root, absolute) ? path.relative(root, absolute).split(path.sep).join("/") : null;
}
