#!/usr/bin/env node
// Starts the command line from V8's code cache. Compiling it anew would take longer than most commands do.
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { loadBundle } from "../base/code-cache.ts";
import { EXIT } from "./outcome.ts";

const args = process.argv.slice(2);
const command = args.find((word) => /^[a-z-]+$/.test(word) && word !== "--json") ?? "--help";

// These need only `commands/history.ts`, and have a bundle a quarter of the size.
const onlyReads =
  ["--help", "-h", "help", "--version", "runs", "report"].includes(command) &&
  !args.some((word) => word.startsWith("--export"));

const bundle = path.join(path.dirname(fileURLToPath(import.meta.url)), onlyReads ? "cli-reading.cjs" : "cli.cjs");
const { exports, keep } = loadBundle<typeof import("./main.ts")>(bundle, command, createRequire(bundle));
// A refusal comes early, and would leave most of the command out of the cache.
process.once("exit", (code) => code !== EXIT.refused && keep());
await exports.main();
