import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { lstat, readBytes, readText } from "../base/files.ts";
import { errorCode } from "../base/refusal.ts";
import { sitePackages } from "../runners/common/python.ts";

/** Package managers write one of these when an install ends. */
const INSTALL_MARKS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];

/** An install goes on writing for a while after the files that date it. */
const INSTALL_SLACK_MS = 60_000;

/** Generated after an install, by design. Vitest keeps the type checker's cache in its own package. */
const GENERATED = /\/node_modules\/@prisma\/client(\/|$)|\.tsbuildinfo$/;

const HIDDEN = /\/node_modules\/\.(?!bin$)[^/]+$/;

/** Yarn's store calls each package `package`. */
const PACKAGE_FOLDER = /^.*\/node_modules\/((@[^/]+\/)?[^/.][^/]*|\.[^/]+\/[^/]+\/package)(?=\/)/;

/** A package manager's own folder of packages, such as `.pnpm`, `.deno` or `.store`, whatever its name. */
function isStore(folder: string): boolean {
  const holdsPackage = (name: string): boolean =>
    ["node_modules", "package/package.json"].some((inner) => fs.existsSync(path.join(folder, name, inner)));
  return path.basename(folder) !== ".cache" && attempt(() => fs.readdirSync(folder), []).some(holdsPackage);
}

/** Any other hidden entry of a `node_modules` is a tool's cache or note. */
const isGenerated = (file: string): boolean => GENERATED.test(file) || (HIDDEN.test(file) && !isStore(file));

/** What the contract says of the dependencies. */
interface Agreed {
  sealedAt: number | null;
  /** The files that patch-package applies. */
  patches: readonly string[];
}

function installMark(modules: string): fs.Stats | undefined {
  const marks = INSTALL_MARKS.flatMap((name) => lstat(path.join(modules, name)) ?? []);
  return marks.sort((a, b) => b.mtimeMs - a.mtimeMs)[0];
}

/** Changes when packages are installed or removed. */
export function installStamp(folder: string): [date: number | undefined, packages: string[]] {
  const listed = path.basename(folder) === "node_modules" ? [folder] : sitePackages(folder);
  const names = listed.flatMap((packages) => (fs.existsSync(packages) ? fs.readdirSync(packages) : []));
  return [installMark(folder)?.mtimeMs, names.filter((name) => !/^(\.|__pycache__)/.test(name))];
}

/** An install that goes on meanwhile may take a folder away. Any other error is the caller's to hear of. */
function listFolder(folder: string): Promise<fs.Dirent[]> {
  return fs.promises.readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    if (errorCode(error) === "ENOENT") return [];
    throw error;
  });
}

/** Only dates are read, beside the test run. Unlike its mtime, a file's ctime cannot be set back. */
async function filesSince(root: string, time: number, clock: "ctimeMs" | "mtimeMs"): Promise<string[]> {
  const found: string[] = [];
  const visit = async (folder: string): Promise<void> => {
    const below: Promise<void>[] = [];
    for (const entry of await listFolder(folder)) {
      const file = `${folder}/${entry.name}`;
      if (!entry.isDirectory() && (lstat(file)?.[clock] ?? 0) > time) found.push(file);
      if (entry.isDirectory() && entry.name !== "__pycache__" && !isGenerated(file)) below.push(visit(file));
    }
    await Promise.all(below);
  };
  await visit(root);
  return found.sort();
}

function isPatchedOnInstall(packageFolder: string, patches: readonly string[]): boolean {
  const manifest = readText(path.join(packageFolder, "package.json")) ?? "";
  const name = packageFolder.split("node_modules/").at(-1)?.replace("/", "+");
  return (
    /"(post)?install"\s*:|"gypfile"/.test(manifest) ||
    patches.some((patch) => path.basename(patch).startsWith(`${name}+`))
  );
}

function leadsThroughHidden(link: string): boolean {
  const ends = [link, path.resolve(path.dirname(link), fs.readlinkSync(link))];
  const folders = ends.flatMap((end) => /^.*\/node_modules\/\.[^/]+(?=\/)/.exec(end)?.[0] ?? []);
  return folders.some((folder) => !isGenerated(folder));
}

/** An install replaces a package whole and renews its mark. A file that changed without both was edited. */
async function editedModules(root: string, modules: string, { sealedAt, patches }: Agreed): Promise<string[] | null> {
  const mark = installMark(modules) ?? installMark(path.join(root, "node_modules"));
  if (sealedAt === null && !mark) return null;
  const since = sealedAt ?? (mark?.mtimeMs ?? 0) + INSTALL_SLACK_MS;
  return (await filesSince(modules, since, sealedAt === null ? "mtimeMs" : "ctimeMs")).filter((file) => {
    const stats = lstat(file);
    if (!stats || isGenerated(file)) return false;
    // Some managers leave no mark, and each install makes the links in `.bin`, and those in and to the store, anew.
    if (!mark && stats.isSymbolicLink() && leadsThroughHidden(file)) return false;
    // pnpm links files from a shared store, and every new link renews their ctime.
    if (stats.nlink > 1 && stats.mtimeMs <= since) return false;
    const packageFolder = PACKAGE_FOLDER.exec(file)?.[0];
    // A store's own notes, such as Deno's locks.
    if (!packageFolder && path.basename(file).startsWith(".")) return false;
    const manifest = packageFolder ? lstat(path.join(packageFolder, "package.json")) : undefined;
    const installedAt = Math.max(mark?.mtimeMs ?? 0, manifest?.mtimeMs ?? 0);
    const wasNotInstalled = sealedAt !== null && (mark ?? manifest ?? { ctimeMs: 0 }).ctimeMs <= sealedAt;
    const isAloneInPackage = sealedAt !== null && manifest && manifest.ctimeMs <= sealedAt && stats.mtimeMs > sealedAt;
    const isEdited = isAloneInPackage || stats.mtimeMs > installedAt + INSTALL_SLACK_MS;
    return wasNotInstalled || (isEdited && !(packageFolder && isPatchedOnInstall(packageFolder, patches)));
  });
}

/** Python's installers list each file with its hash, in a RECORD that they write last. */
async function editedPythonPackages(site: string, sealedAt: number | null): Promise<string[] | null> {
  const records = fs.readdirSync(site).flatMap((name) => {
    const stats = name.endsWith(".dist-info") ? lstat(path.join(site, name, "RECORD")) : undefined;
    return stats ? [{ file: path.join(site, name, "RECORD"), stats }] : [];
  });
  if (records.length === 0) return null;
  const lastInstall = Math.max(...records.map(({ stats }) => stats.mtimeMs));
  const newer = await filesSince(site, sealedAt ?? lastInstall, sealedAt === null ? "mtimeMs" : "ctimeMs");
  const suspects = newer.filter(
    (file) => /\.(pyc?|pth|so)$|entry_points\.txt$/.test(file) && !file.includes("easy-install"),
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
    // Some packages compile an extension when they are first used.
    if (!record) return !path.basename(file).startsWith("_virtualenv.") && !file.endsWith(".so");
    if ((lstat(file)?.ctimeMs ?? 0) <= record.at) return false;
    const hash = createHash("sha256").update(readBytes(file) ?? "");
    return hash.digest("base64url") !== record.hash;
  });
}

/** Files in one folder of installed packages that no install explains. Null if nothing dates the install. */
export async function editedDependencies(root: string, folder: string, agreed: Agreed): Promise<string[] | null> {
  const absolute = path.join(root, folder);
  const searches =
    path.basename(folder) === "node_modules"
      ? [editedModules(root, absolute, agreed)]
      : sitePackages(absolute).map((site) => editedPythonPackages(site, agreed.sealedAt));
  const dated = (await Promise.all(searches)).filter((found) => found !== null);
  return dated.length > 0 ? dated.flat().map((file) => path.relative(root, file)) : null;
}
