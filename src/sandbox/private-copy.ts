import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { tolerating } from "../base/attempt.ts";
import { freeBytes, SPARE_BYTES } from "../base/disk.ts";
import { lstat, readText, writeJson } from "../base/files.ts";
import { errorCode } from "../base/refusal.ts";
import { removeFolder } from "../repo/sweep.ts";
import { CACHE_FOLDERS } from "./layout.ts";
import type { Loan } from "./loans.ts";

/** A sandbox can lend what is larger read-only, which is better than minutes of copying. */
export const MAX_COPIED_UNDER_SANDBOX = 2 * 2 ** 30;

/** A worker has to renew its lease meanwhile. */
const ENTRIES_PER_TURN = 1000;

/** How a copy differs from its original, because it lies elsewhere. */
export interface Relocation {
  /** Changes when the functions' answers would. */
  key: string;
  /** What the copy of this link holds. */
  link(original: string): string;
  /** The new content of this file's copy. Null if it stays as it is. */
  content(original: string, size: number): Buffer | null;
}

interface CopyRecord {
  key: string;
  /** By path in the copy: the original's stamp and the copy's, as they were when it was made. */
  stamps: Record<string, string>;
}

interface Due {
  file: string;
  stats: fs.Stats;
}

/** With the ctime, which no program can set back. */
const stampOf = (stats: fs.Stats): string => `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;

const bytesOnDisk = (stats: fs.Stats): number => Math.min(stats.size, stats.blocks * 512);

/** A database's folder, say, may belong to another user, or change meanwhile. The room then goes without it. */
const BARRED = ["EACCES", "EPERM", "ENOENT"];

const unlessBarred = <T>(job: () => T): T | undefined => tolerating(BARRED, job, undefined);

function readLedger(file: string, key: string): CopyRecord["stamps"] {
  const ledger = JSON.parse(readText(file) || "null") as CopyRecord | null;
  return ledger?.key === key ? ledger.stamps : {};
}

/** Removes from the copy all that differs from the original, and makes its folders. Returns the files that it lacks. */
async function prune(
  loan: Loan,
  copy: string,
  known: CopyRecord["stamps"],
  kept: CopyRecord["stamps"],
): Promise<Due[]> {
  const caches = path.basename(loan.path) === "node_modules" ? CACHE_FOLDERS.map((name) => `/${name}`) : [];
  const isLeftOut = (file: string): boolean => caches.includes(file) || (loan.isSubmodule && file.endsWith("/.git"));
  const due: Due[] = [];
  const pending = [""];
  for (const [index, file] of pending.entries()) {
    if (index % ENTRIES_PER_TURN === 0) await setImmediate();
    const [from, to] = [loan.source + file, copy + file];
    const [stats, copied] = [unlessBarred(() => lstat(from)), lstat(to)];
    if (stats?.isDirectory()) {
      if (!copied?.isDirectory()) {
        if (copied) fs.rmSync(to);
        fs.mkdirSync(to);
      }
      const mode = stats.mode | 0o700;
      if (copied?.mode !== mode) fs.chmodSync(to, mode);
      const names = new Set(unlessBarred(() => fs.readdirSync(from))?.filter((name) => !isLeftOut(`${file}/${name}`)));
      for (const name of copied ? fs.readdirSync(to) : []) if (!names.has(name)) removeFolder(`${to}/${name}`);
      for (const name of names) pending.push(`${file}/${name}`);
    } else if (stats && copied && known[file] === `${stampOf(stats)} ${stampOf(copied)}`) {
      kept[file] = known[file];
    } else {
      if (copied) removeFolder(to);
      if (stats?.isFile() || stats?.isSymbolicLink()) due.push({ file, stats });
    }
  }
  return due;
}

async function copyEntry(from: string, to: string, stats: fs.Stats, relocation: Relocation | null): Promise<void> {
  if (stats.isSymbolicLink()) return fs.symlinkSync(relocation?.link(from) ?? fs.readlinkSync(from), to);
  const content = relocation?.content(from, stats.size);
  if (content) fs.writeFileSync(to, content, { mode: stats.mode });
  else if (stats.size < 2 ** 20) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  else await copyLargeFile(from, to, stats);
  // Build tools, and Python's compiled files, go by this time.
  fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

function copyWithCp(...args: string[]): Promise<boolean> {
  return promisify(execFile)("/bin/cp", ["-p", ...args]).then(
    () => true,
    () => false,
  );
}

/** Node clones only on Linux, and would fill the holes of a sparse file such as a disk image. */
async function copyLargeFile(from: string, to: string, stats: fs.Stats): Promise<void> {
  if (process.platform === "darwin" && (await copyWithCp("-c", from, to))) return;
  if (bytesOnDisk(stats) < stats.size / 2 && (await copyWithCp(from, to))) return;
  await fs.promises.copyFile(from, to, fs.constants.COPYFILE_FICLONE);
}

/** A clone shares the original's blocks, so it takes no room and little time. */
async function canClone(from: string, to: string): Promise<boolean> {
  try {
    if (process.platform === "darwin")
      return fs.statSync(from).dev === fs.statSync(path.dirname(to)).dev && (await copyWithCp("-c", from, to));
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE_FORCE);
    return true;
  } catch {
    return false;
  } finally {
    fs.rmSync(to, { force: true });
  }
}

export const copyOnShelf = ({ shelf, path: file }: Loan): string => path.join(shelf, path.basename(file));

/**
 * Makes the copy on a loan's shelf equal to the original again. Only what either side has changed is copied, so
 * nothing that an earlier room wrote is left. False if that would take over `maxBytes`, or fill the disk.
 */
export async function refreshCopy(loan: Loan, relocation: Relocation | null, maxBytes: number): Promise<boolean> {
  const [copy, ledgerFile, key] = [copyOnShelf(loan), `${loan.shelf}.json`, relocation?.key ?? ""];
  fs.mkdirSync(loan.shelf, { recursive: true });
  const stamps: CopyRecord["stamps"] = {};
  const due = await prune(loan, copy, readLedger(ledgerFile, key), stamps);
  const bytes = due.reduce((sum, { stats }) => sum + bytesOnDisk(stats), 0);
  const sample = due.find(({ stats }) => stats.isFile() && stats.size > 0);
  if (sample && bytes > Math.min(maxBytes, freeBytes(loan.shelf) - Math.min(SPARE_BYTES, bytes))) {
    if (!(await canClone(loan.source + sample.file, copy + sample.file))) return false;
  }
  for (const [index, { file, stats }] of due.entries()) {
    if (index % ENTRIES_PER_TURN === 0) await setImmediate();
    try {
      await copyEntry(loan.source + file, copy + file, stats, relocation);
      stamps[file] = `${stampOf(stats)} ${stampOf(fs.lstatSync(copy + file))}`;
    } catch (error) {
      if (!BARRED.includes(errorCode(error) ?? "")) throw error;
    }
  }
  if (due.length > 0) writeJson(ledgerFile, { key, stamps } satisfies CopyRecord);
  return true;
}
