import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";
import { attempt } from "./attempt.ts";

/** Enough for each command of a few versions. */
const MAX_FILES = 48;

/** It has no parent of ours, which a sandboxed command could rename. Null without a home folder. */
function codeCacheFolder(): string | null {
  const { XDG_CACHE_HOME, HOME } = process.env;
  const caches = XDG_CACHE_HOME || (HOME && path.join(HOME, ".cache"));
  return caches && path.isAbsolute(caches) ? path.join(caches, "fairgreen-code") : null;
}

/** The cache's real folder, if there is one. What is in it runs as Fairgreen, so a sandbox has to cover it. */
export function codeCaches(): string[] {
  const folder = codeCacheFolder();
  return folder && fs.existsSync(folder) ? [fs.realpathSync(folder)] : [];
}

/** `sudo` may keep the home folder of someone with fewer rights, and should leave nothing of its own there. */
function isOwn(file: string): boolean {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? stats.uid === (process.getuid?.() ?? stats.uid) : isOwn(path.dirname(file));
}

function save(file: string, data: Buffer): void {
  const folder = path.dirname(file);
  const unfinished = `${file}.${process.pid}`;
  try {
    // V8 does not notice a damaged cache.
    fs.writeFileSync(unfinished, data, { flush: true });
    fs.renameSync(unfinished, file);
  } finally {
    fs.rmSync(unfinished, { force: true });
  }
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const newestFirst = files.map((old) => ({ old, at: fs.statSync(old).mtimeMs })).sort((a, b) => b.at - a.at);
  for (const { old } of newestFirst.slice(MAX_FILES)) fs.rmSync(old);
}

interface CachedBundle<Exports> {
  exports: Exports;
  /** Saves the functions that have run so far, unless they came from the cache. */
  keep(): void;
}

/**
 * Runs a CommonJS bundle from V8's compiled code. Each `use` has a cache of its own, with only what that needs.
 * Without a cache a start is slower, and no less right.
 */
export function loadBundle<Exports>(filename: string, use: string, require: NodeJS.Require): CachedBundle<Exports> {
  const folder = codeCacheFolder();
  // V8 checks only the source's length. No edit can keep a file's ctime.
  const { ino, ctimeMs } = fs.statSync(filename);
  const wanted = folder && path.join(folder, [use, process.version, process.arch, ino, ctimeMs].join("-"));
  const file = wanted && attempt(() => isOwn(wanted)) ? wanted : null;
  const cachedData = file ? attempt(() => fs.readFileSync(file)) : undefined;
  // Now, since a sandbox can only cover a folder that exists.
  if (file && !cachedData) attempt(() => fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 }));

  const source = `(function (module, require, __filename) {${fs.readFileSync(filename, "utf8")}\n})`;
  const script = new vm.Script(source, { filename, cachedData });
  const loaded = { exports: {} as Exports };
  script.runInThisContext()(loaded, require, filename);
  const keep = (): void => {
    if (file && (!cachedData || script.cachedDataRejected)) attempt(() => save(file, script.createCachedData()));
  };
  return { exports: loaded.exports, keep };
}
