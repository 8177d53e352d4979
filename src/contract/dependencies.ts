import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat, readBytes, readText } from "../base/files.ts";

/** Package managers write one of these when an install ends. */
const INSTALL_MARKS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];

/** An install goes on writing for a while after the files that date it. */
const INSTALL_SLACK_MS = 60_000;

/** Generated after an install, by design. Vitest keeps the type checker's cache in its own package. */
const GENERATED = /(^|\/)node_modules\/(\.(?!bin\/|pnpm\/)[^/]+|@prisma\/client)(\/|$)|\.tsbuildinfo$/;

/** What the contract says of the dependencies. */
interface Agreed {
  sealedAt: number | null;
  /** The files that patch-package applies. */
  patches: readonly string[];
}

export function sitePackages(venv: string): string[] {
  const lib = path.join(venv, "lib");
  const versions = fs.existsSync(lib) ? fs.readdirSync(lib) : [];
  return versions.map((version) => path.join(lib, version, "site-packages")).filter((folder) => fs.existsSync(folder));
}

function installMark(modules: string): fs.Stats | undefined {
  const marks = INSTALL_MARKS.flatMap((name) => lstat(path.join(modules, name)) ?? []);
  return marks.sort((a, b) => b.mtimeMs - a.mtimeMs)[0];
}

/** Changes when packages are installed or removed. */
export function installStamp(folder: string): unknown {
  const listed = path.basename(folder) === "node_modules" ? [folder] : sitePackages(folder);
  const names = listed.flatMap((packages) => (fs.existsSync(packages) ? fs.readdirSync(packages) : []));
  return [installMark(folder)?.mtimeMs, names.filter((name) => !/^(\.|__pycache__)/.test(name))];
}

/** Only dates are read, by `find`, beside the test run. Unlike its mtime, a file's ctime cannot be set back. */
async function filesSince(folder: string, time: number, clock: "ctime" | "mtime"): Promise<string[]> {
  const reference = path.join(os.tmpdir(), `fairgreen-${randomUUID()}`);
  fs.writeFileSync(reference, "");
  fs.utimesSync(reference, time / 1000, time / 1000);
  const newer = [clock === "ctime" ? "-cnewer" : "-newer", reference];
  const args = ["-H", folder, "-name", "__pycache__", "-prune", "-o", "!", "-type", "d", ...newer, "-print0"];
  const listing = await new Promise<string>((resolve) => {
    execFile("find", args, { maxBuffer: Number.POSITIVE_INFINITY }, (_, stdout) => resolve(stdout));
  });
  fs.rmSync(reference);
  return listing.split("\0").slice(0, -1);
}

function isPatchedOnInstall(packageFolder: string, patches: readonly string[]): boolean {
  const manifest = readText(path.join(packageFolder, "package.json")) ?? "";
  const name = packageFolder.split("node_modules/").at(-1)?.replace("/", "+");
  return (
    /"(post)?install"\s*:|"gypfile"/.test(manifest) ||
    patches.some((patch) => path.basename(patch).startsWith(`${name}+`))
  );
}

/** An install replaces a package whole and renews its mark. A file that changed without both was edited. */
async function editedModules(root: string, modules: string, { sealedAt, patches }: Agreed): Promise<string[]> {
  const mark = installMark(modules) ?? installMark(path.join(root, "node_modules"));
  if (sealedAt === null && !mark) return [];
  const since = sealedAt ?? (mark?.mtimeMs ?? 0) + INSTALL_SLACK_MS;
  return (await filesSince(modules, since, sealedAt === null ? "mtime" : "ctime")).filter((file) => {
    const stats = lstat(file);
    if (!stats || GENERATED.test(file)) return false;
    // pnpm links files from a shared store, and every new link renews their ctime.
    if (stats.nlink > 1 && stats.mtimeMs <= since) return false;
    const packageFolder = /^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(file)?.[0];
    const manifest = packageFolder ? lstat(path.join(packageFolder, "package.json")) : undefined;
    const installedAt = Math.max(mark?.mtimeMs ?? 0, manifest?.mtimeMs ?? 0);
    const wasNotInstalled = sealedAt !== null && (mark ?? manifest ?? { ctimeMs: 0 }).ctimeMs <= sealedAt;
    const isAloneInPackage = sealedAt !== null && manifest && manifest.ctimeMs <= sealedAt && stats.mtimeMs > sealedAt;
    const isEdited = isAloneInPackage || stats.mtimeMs > installedAt + INSTALL_SLACK_MS;
    return wasNotInstalled || (isEdited && !(packageFolder && isPatchedOnInstall(packageFolder, patches)));
  });
}

/** Python's installers list each file with its hash, in a RECORD that they write last. */
async function editedPythonPackages(site: string, sealedAt: number | null): Promise<string[]> {
  const records = fs.readdirSync(site).flatMap((name) => {
    const stats = name.endsWith(".dist-info") ? lstat(path.join(site, name, "RECORD")) : undefined;
    return stats ? [{ file: path.join(site, name, "RECORD"), stats }] : [];
  });
  if (records.length === 0) return [];
  const lastInstall = Math.max(...records.map(({ stats }) => stats.mtimeMs));
  const newer = await filesSince(site, sealedAt ?? lastInstall, sealedAt === null ? "mtime" : "ctime");
  const suspects = newer.filter(
    (file) => /\.(py|pth)$|entry_points\.txt$/.test(file) && !file.includes("easy-install"),
  );
  if (suspects.length === 0) return [];

  const installed = new Map<string, { hash: string; at: number }>();
  for (const { file, stats } of records) {
    for (const [, name = "", hash = ""] of (readText(file) ?? "").matchAll(/^"?(.+?)"?,sha256=([\w-]+)/gm)) {
      installed.set(path.resolve(site, name), { hash, at: stats.ctimeMs });
    }
  }
  return suspects.filter((file) => {
    const record = installed.get(file);
    if (!record) return !path.basename(file).startsWith("_virtualenv.");
    if ((lstat(file)?.ctimeMs ?? 0) <= record.at) return false;
    const hash = createHash("sha256").update(readBytes(file) ?? "");
    return hash.digest("base64url") !== record.hash;
  });
}

/** Files inside installed packages that no install explains. Paths are from the repository's root. */
export async function editedDependencies(root: string, folders: string[], agreed: Agreed): Promise<string[]> {
  const searches = folders.flatMap((folder) => {
    const absolute = path.join(root, folder);
    if (path.basename(folder) === "node_modules") return [editedModules(root, absolute, agreed)];
    return sitePackages(absolute).map((site) => editedPythonPackages(site, agreed.sealedAt));
  });
  return (await Promise.all(searches)).flat().map((file) => path.relative(root, file));
}
