import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const common = { bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };

// Bundled CommonJS libraries call require() for Node's own modules.
const requireShim =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

rmSync("dist", { recursive: true, force: true });

// One flat folder of chunks: a command loads only what it needs, and assets are found beside any chunk.
await build({
  ...common,
  entryPoints: { fairgreen: "src/cli/main.ts", hooks: "src/app/hooks/slow-path.ts" },
  outdir: "dist",
  format: "esm",
  splitting: true,
  // Its main file loads its parts in a way that no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  banner: { js: requireShim },
  external: ["@ast-grep/*", "@photostructure/sqlite", "node-llama-cpp", "ai", "@ai-sdk/*", "@pydantic/genai-prices"],
});
chmodSync("dist/fairgreen.js", 0o755);

// Files in a `runtime` folder are loaded by other processes, such as a test runner. Each stands alone.
const runtimeFiles = (extension) => globSync(`src/**/runtime/*.${extension}`);
const buildRuntime = (extension, format, suffix) =>
  build({
    ...common,
    entryPoints: runtimeFiles(extension),
    entryNames: "[name]",
    outdir: "dist/runtime",
    outExtension: { ".js": suffix },
    format,
  });
mkdirSync("dist/runtime");
await Promise.all([buildRuntime("mts", "esm", ".mjs"), buildRuntime("cts", "cjs", ".cjs")]);
chmodSync("dist/runtime/fairgreen-hook.cjs", 0o755);
for (const file of runtimeFiles("py")) copyFileSync(file, path.join("dist/runtime", path.basename(file)));
