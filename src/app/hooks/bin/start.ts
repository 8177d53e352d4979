#!/usr/bin/env node
// Starts the hook from V8's code cache. Compiling it anew would take half as long again as Node's own start.
import fs from "node:fs";
import path from "node:path";
import url from "node:url";
import vm from "node:vm";

const isBeforeTool = process.argv[3] === "before-tool";

// Stands unless a reply is written. Before a tool call, every client takes 2 as a denial.
process.exitCode = isBeforeTool ? 2 : 1;
process.on("uncaughtException", (error) => {
  fs.writeSync(2, `Fairgreen's hook crashed: ${error.message}\n`);
  process.exit();
});

const filename = path.join(__dirname, "hook-main.cjs");
const source = fs.readFileSync(filename);
const cacheHome = process.env.XDG_CACHE_HOME || (process.env.HOME && path.join(process.env.HOME, ".cache"));
const cacheFile = cacheHome && path.join(cacheHome, "fairgreen", `hook-${process.version}-${source.length}`);

/** V8 checks only the source's length, so the file starts with the source that it was compiled from. */
function readCache(file: string): Buffer | undefined {
  try {
    const stored = fs.readFileSync(file);
    return source.equals(stored.subarray(0, source.length)) ? stored.subarray(source.length) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, script: vm.Script): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, Buffer.concat([source, script.createCachedData()]), { flush: true });
    fs.renameSync(`${file}.${process.pid}`, file);
  } catch {
    // Without a cache the hook is slower, and no less right.
  }
}

const cachedData = cacheFile ? readCache(cacheFile) : undefined;
const script = new vm.Script(`(function (module, require) {${source}\n})`, { filename, cachedData });
const hook = {} as { exports: typeof import("./main.ts") };
script.runInThisContext()(hook, require);

hook.exports
  .main(() => import(url.pathToFileURL(path.join(__dirname, "../hooks.js")).href))
  .then((exitCode) => {
    // After a ruling, so that the gate's functions are in it.
    if (cacheFile && isBeforeTool && (!cachedData || script.cachedDataRejected)) writeCache(cacheFile, script);
    process.exit(exitCode);
  });
