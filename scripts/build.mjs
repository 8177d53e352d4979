import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
  entryPoints: { fairgreen: "src/cli/main.ts", hooks: "src/app/hooks/slow-path.ts", index: "src/library/index.ts" },
  outdir: "dist",
  format: "esm",
  splitting: true,
  // Its main file loads its parts in a way that no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  banner: { js: requireShim },
  external: [
    "@ast-grep/*",
    "@photostructure/sqlite",
    "node-llama-cpp",
    "ai",
    "@ai-sdk/*",
    "@pydantic/genai-prices",
    "pg",
    "bullmq",
    "pino",
    "prom-client",
  ],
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

// The hook starts twice for each of an agent's tool calls. For each import of a built-in module, esbuild would copy
// all that it exports.
const uncopiedBuiltins = {
  name: "uncopied-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:(fs|path|url|vm)$/ }, ({ path, namespace }) =>
      namespace === "builtin" ? { path, external: true } : { path, namespace: "builtin" },
    );
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({ contents: `export default require("${path}");` }));
  },
};
await build({
  ...common,
  entryPoints: { "fairgreen-hook": "src/app/hooks/bin/start.ts", "hook-main": "src/app/hooks/bin/main.ts" },
  outdir: "dist/runtime",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  minify: true,
  plugins: [uncopiedBuiltins],
});
chmodSync("dist/runtime/fairgreen-hook.cjs", 0o755);
for (const file of runtimeFiles("py")) copyFileSync(file, path.join("dist/runtime", path.basename(file)));

// The dashboard. Each asset's name holds a hash of its content, so that a browser never keeps an old one.
const { metafile } = await build({
  entryPoints: ["web/main.tsx", "web/styles/styles.css", "web/icon.svg"],
  entryNames: "[name]-[hash]",
  outdir: "dist/web/assets",
  loader: { ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  metafile: true,
  logLevel: "warning",
});
const assets = Object.keys(metafile.outputs).map((file) => path.basename(file));
const page = readFileSync("web/index.html", "utf8").replace(/(?<=\/assets\/)\w+/g, (name) => {
  return path.parse(assets.find((asset) => asset.startsWith(`${name}-`))).name;
});
writeFileSync("dist/web/index.html", page);
