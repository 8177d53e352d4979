import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { lstat, readText, writeAtomically } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import { removeFolder } from "../../repo/sweep.ts";
import { CACHE_FOLDERS, privateFolder, type RoomSite } from "../layout.ts";
import type { Loan } from "../loans.ts";
import { copyOnShelf, MAX_COPIED_UNDER_SANDBOX, refreshCopy } from "../private-copy.ts";
import { bubblewrapAccepts, layersOf, readOnly, throwAway, writableAt } from "./mounts.ts";

/** How a loan is mounted for one command. */
export type LoanMount = (keepsWrites: boolean) => string[];

/** A layer that hides the runners' caches. To an overlay, a device numbered 0 stands for a deleted file. */
function withoutCaches(site: RoomSite): string {
  const folder = privateFolder(site, "no-caches");
  fs.mkdirSync(folder, { recursive: true });
  for (const mark of CACHE_FOLDERS.map((name) => path.join(folder, name))) {
    if (!lstat(mark)) execFileSync("mknod", [mark, "c", "0", "0"], { stdio: "ignore" });
  }
  return folder;
}

/**
 * Writes that must last go to a layer on the disk, which later commands get beneath their own. So commands that run
 * side by side never share a writable layer, which the kernel does not support.
 */
function overlay(site: RoomSite, loan: Loan, target: string): LoanMount {
  const [kept, work] = ["kept", "work"].map((name) => {
    const folder = path.join(privateFolder(site, "layers"), `${path.basename(loan.shelf)}-${name}`);
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }) as [string, string];
  const below = [loan.source, ...(path.basename(loan.path) === "node_modules" ? [withoutCaches(site)] : [])];
  return (keepsWrites) =>
    keepsWrites ? [...layersOf(below), "--overlay", kept, work, target] : throwAway([...below, kept], target);
}

/** Not every file system bears an overlay, so each is tried, once for a workspace. */
async function provenOverlay(site: RoomSite, loan: Loan, target: string): Promise<LoanMount | null> {
  // With this setting a layer stays locked for a while after its command has ended.
  if (!fs.statSync(loan.source).isDirectory() || readText("/sys/module/overlay/parameters/index") === "Y\n")
    return null;
  const [proof, key] = [`${loan.shelf}.overlay`, digestOf([loan.source, fs.statSync(loan.source).dev, os.release()])];
  const mount = attempt(() => overlay(site, loan, target), null);
  if (!mount || readText(proof) === key) return mount;
  if (!(await bubblewrapAccepts(overlay(site, loan, loan.source)(true)))) return null;
  writeAtomically(proof, key);
  return mount;
}

export function dropLayers(site: RoomSite): void {
  removeFolder(privateFolder(site, "layers"));
}

/** Under an overlay if one works, or else as a private copy, or else read-only. */
export async function mountLoan(site: RoomSite, loan: Loan): Promise<LoanMount> {
  const target = loan.file === null ? loan.source : loan.path;
  if (loan.isSubmodule) return () => readOnly(loan.source, target);
  const mount = await provenOverlay(site, loan, target);
  if (mount) return mount;
  const isCopied = await refreshCopy(loan, null, MAX_COPIED_UNDER_SANDBOX);
  return () =>
    isCopied && lstat(copyOnShelf(loan)) ? writableAt(copyOnShelf(loan), target) : readOnly(loan.source, target);
}

/** What `--dev` mounts from the machine. */
const NAMES = ["null", "zero", "full", "random", "urandom", "tty"];

/** Mounts over the machine's devices, and the file for a command's empty input. */
interface OwnDevices {
  args: string[];
  emptyInput?: string;
}

/**
 * Root owns the machine's devices, so trial code could change their modes, by path or through its input. It gets
 * copies, wherever the file system can hold devices.
 */
export function ownDevices(site: RoomSite): OwnDevices {
  if (!site.letIn || process.getuid?.() !== 0) return { args: [] };
  // They go with the room's layers.
  const folder = path.join(privateFolder(site, "layers"), "devices");
  fs.mkdirSync(folder, { recursive: true });
  spawnSync("cp", ["-a", ...NAMES.map((name) => `/dev/${name}`), folder]);
  const emptyInput = path.join(folder, "null");
  if (!attempt(() => fs.readFileSync(emptyInput))) return { args: [] };
  return { args: NAMES.flatMap((name) => ["--dev-bind-try", path.join(folder, name), `/dev/${name}`]), emptyInput };
}
