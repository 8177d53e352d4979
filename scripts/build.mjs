import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const common = { bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };

// Bundled CommonJS libraries call require() for Node's own modules.
const requireShim =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

// Only `npm run coverage` builds with counters.
const counting = process.env.BRANCH_COUNTS ? [(await import("./instrument.mjs")).forBuild] : [];

rmSync("dist", { recursive: true, force: true });

const product = {
  ...common,
  // Its main file loads its parts in a way that no bundler can follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  external: [
    "@ast-grep/*",
    "@photostructure/sqlite",
    "node-llama-cpp",
    "ai",
    "@ai-sdk/*",
    "undici",
    "@pydantic/genai-prices",
    "pg",
    "bullmq",
    "pino",
    "prom-client",
  ],
};

// For each import of a built-in module, esbuild would copy all that it exports.
const uncopiedBuiltins = {
  name: "uncopied-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:(fs|os|path|vm)$/ }, ({ path, namespace, importer }) => {
      if (namespace === "builtin") return { path, external: true };
      return importer.includes("node_modules") ? undefined : { path, namespace: "builtin" };
    });
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({ contents: `export default require("${path}");` }));
  },
};

// The command line is one script, so that one code cache holds it. A command's modules still run only when it does.
const buildCli = (outfile, plugins) =>
  build({
    ...product,
    entryPoints: ["src/cli/main.ts"],
    outfile,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__fileUrl" },
    banner: { js: '"use strict"; const __fileUrl = require("node:url").pathToFileURL(__filename).href;' },
    // Names are kept, for a stack that can be read.
    ...{ minifyWhitespace: true, minifySyntax: true, lineLimit: 160 },
    plugins: [uncopiedBuiltins, ...counting, ...plugins],
  });
// This module takes a tenth of Node's own start to load, and quick commands seldom need it.
const lateCrypto = {
  name: "late-crypto",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:)?crypto$/ }, ({ path, namespace }) =>
      namespace === "late" ? { path, external: true } : { path: "node:crypto", namespace: "late" },
    );
    onLoad({ filter: /./, namespace: "late" }, () => ({
      contents: ["createHash", "randomBytes", "randomFillSync", "randomUUID"]
        .map((name) => `export const ${name} = (...args) => require("node:crypto").${name}(...args);`)
        .join("\n"),
    }));
  },
};
const onlyReading = {
  name: "only-reading",
  setup({ onResolve }) {
    onResolve({ filter: /\/commands\// }, ({ path, kind }) =>
      kind === "dynamic-import" && !path.endsWith("/history.ts") ? { path, external: true } : undefined,
    );
  },
};

await Promise.all([
  // One flat folder of chunks: assets are found beside any of them.
  build({
    ...product,
    entryPoints: { hooks: "src/hooks/slow-path.ts", index: "src/library/index.ts", ruling: "src/library/ruling.ts" },
    outdir: "dist",
    format: "esm",
    splitting: true,
    banner: { js: requireShim },
    plugins: counting,
  }),
  buildCli("dist/cli.cjs", []),
  buildCli("dist/cli-reading.cjs", [lateCrypto, onlyReading]),
  build({ ...common, entryPoints: ["src/cli/start.ts"], outfile: "dist/fairgreen.js", format: "esm" }),
]);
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

// The hook starts twice for each of an agent's tool calls.
await build({
  ...common,
  entryPoints: { "fairgreen-hook": "src/hooks/bin/start.ts", "hook-main": "src/hooks/bin/main.ts" },
  outdir: "dist/runtime",
  outExtension: { ".js": ".cjs" },
  format: "cjs",
  minify: true,
  plugins: [uncopiedBuiltins, lateCrypto, ...counting],
});
chmodSync("dist/runtime/fairgreen-hook.cjs", 0o755);
for (const file of runtimeFiles("{py,rb,gradle}")) copyFileSync(file, path.join("dist/runtime", path.basename(file)));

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
