import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { isKnown, UNKNOWN } from "./effects.ts";

const MAX_PATH_DEPTH = 64;
const MAX_LINK_HOPS = 40;
const MAX_READ_BYTES = 1_000_000;

// What the gate may not look at, the command may not either, so any error counts as absence.
export function statOf(file: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
}

export function linkStatOf(file: string): fs.Stats | undefined {
  return attempt(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

export function isFolder(file: string): boolean {
  return statOf(file)?.isDirectory() ?? false;
}

export function entriesOf(folder: string): fs.Dirent[] {
  return attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** UNKNOWN for anything but a small regular file. */
export function smallText(file: string): string {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > MAX_READ_BYTES) return UNKNOWN;
  return attempt(() => fs.readFileSync(file, "utf8")) ?? UNKNOWN;
}

/** Leaves `..` in place, since what it means depends on the links before it. */
export function absolute(cwd: string, file: string): string {
  return path.isAbsolute(file) || file.startsWith(UNKNOWN) ? file : `${cwd}/${file}`;
}

/** The path with its links followed and its case as on disk, for as much of it as exists. */
export function realPath(file: string, hops = 0): string {
  if (file.startsWith(UNKNOWN)) return file;
  const real = isKnown(file) && statOf(file) ? attempt(() => fs.realpathSync.native(file)) : undefined;
  if (real !== undefined) return real;
  if (path.dirname(file) === file) return file;
  if (file.split("/", MAX_PATH_DEPTH).length === MAX_PATH_DEPTH) return path.normalize(file);
  const entry = path.join(realPath(path.dirname(file), hops), path.basename(file));
  const dangling = hops < MAX_LINK_HOPS && linkStatOf(entry)?.isSymbolicLink();
  return dangling ? realPath(absolute(path.dirname(entry), fs.readlinkSync(entry)), hops + 1) : entry;
}

/** As `realPath`, but a link at the end is the link itself, as it is to `rm` and `mv`. */
export function realEntry(file: string): string {
  if (!linkStatOf(file)?.isSymbolicLink()) return realPath(file);
  return path.join(realPath(path.dirname(file)), path.basename(file));
}

/** The rest of `file` after `folder`: empty for the folder itself, null outside it. Both must be normalised. */
export function below(folder: string, file: string): string | null {
  if (file === folder) return "";
  const prefix = folder === "" || folder.endsWith("/") ? folder : `${folder}/`;
  return file.startsWith(prefix) ? file.slice(prefix.length) : null;
}
