import fs from "node:fs";
import path from "node:path";
import { canAccess, lstat } from "../base/files.ts";

/** Caches and reports that tools write and no test needs. */
const LEFTOVER =
  /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nox|\.nyc_output|coverage|htmlcov|\.coverage(\..*)?|test-results|playwright-report|\.turbo|\.nx|\.cache|\.eslintcache|\.tap|\.DS_Store|\.idea|\.vscode|\.claude|\.git|.*\.(log|pyc|tsbuildinfo|swp))$/;

/** Past this, a folder is lent like the installed packages, and not copied for each room. */
const MAX_COPIED_FILES = 3000;
const MAX_COPIED_BYTES = 64 * 1024 * 1024;

/** What the user's tree holds besides the files that git sees. */
export interface IgnoredFiles {
  /** Installed packages: `node_modules` and virtual environments. */
  dependencies: string[];
  /** Files and folders too large to copy. */
  large: string[];
  files: string[];
  /** Code may expect to write into them, as into `logs`, whatever they hold. */
  folders: string[];
}

function isDependencies(absolute: string): boolean {
  const marks = ["pyvenv.cfg", "conda-meta", "install-state.gz"];
  return path.basename(absolute) === "node_modules" || marks.some((mark) => fs.existsSync(path.join(absolute, mark)));
}

function isCache(absolute: string): boolean {
  const isBuiltBy = (manifest: string): boolean => fs.existsSync(path.join(path.dirname(absolute), manifest));
  if (path.basename(absolute) === "target" && ["Cargo.toml", "pom.xml"].some(isBuiltBy)) return true;
  return LEFTOVER.test(path.basename(absolute)) || fs.existsSync(path.join(absolute, "CACHEDIR.TAG"));
}

function survey(root: string, entry: string, isWanted: (file: string) => boolean): IgnoredFiles {
  const found: IgnoredFiles = { dependencies: [], large: [], files: [], folders: [] };
  const pending = [entry];
  let bytes = 0;
  for (const file of pending) {
    const absolute = path.join(root, file);
    const stats = lstat(absolute);
    if (!stats || !isReadable(absolute, stats)) continue;
    if (!stats.isFile() && isDependencies(absolute)) {
      found.dependencies.push(file);
      continue;
    }
    if (isCache(absolute) && !isWanted(file)) continue;
    if (stats.isDirectory()) {
      found.folders.push(file);
      for (const name of fs.readdirSync(absolute)) pending.push(`${file}/${name}`);
    }
    if (stats.isFile() || stats.isSymbolicLink()) found.files.push(file);
    bytes += stats.isFile() ? stats.size : 0;
    if (pending.length > MAX_COPIED_FILES || bytes > MAX_COPIED_BYTES)
      return { dependencies: [], large: [entry], files: [], folders: [] };
  }
  return found;
}

/** A database's folder or a key, say, may belong to another user. */
function isReadable(absolute: string, stats: fs.Stats): boolean {
  const { R_OK, X_OK } = fs.constants;
  return stats.isSymbolicLink() || canAccess(absolute, stats.isDirectory() ? R_OK | X_OK : R_OK);
}

/** Sorts git's list of ignored entries. `isWanted` keeps what would otherwise be left out as a cache. */
export function surveyIgnored(
  root: string,
  ignored: readonly string[],
  isWanted: (file: string) => boolean,
): IgnoredFiles {
  const all: IgnoredFiles = { dependencies: [], large: [], files: [], folders: [] };
  let folder: string | null = null;
  for (const entry of ignored.toSorted()) {
    // Git lists a folder whose files are all ignored, and then those files too.
    if (folder !== null && entry.startsWith(folder)) continue;
    folder = entry.endsWith("/") ? entry : null;
    const found = survey(root, entry.replace(/\/$/, ""), isWanted);
    for (const kind of ["dependencies", "large", "files", "folders"] as const) all[kind].push(...found[kind]);
  }
  return all;
}
