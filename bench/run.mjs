// `npm run bench` prints the speed figures of docs/measurements.md. `npm run bench -- NAME [ARGUMENTS]` runs one benchmark.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { build } from "esbuild";

const TABLE = ["start", "verdict", "check", "import"];
const NAMES = [
  ...TABLE,
  "pull-request",
  "selection",
  "hooks",
  "lists",
  "workers",
  "locators",
  "locators-cost",
  "probe-alarms",
  "real-fixes",
  "test-diff-commits",
  "syntax-alarms",
  "test-scripts",
];

async function commandOf(name) {
  if (name === "workers") return ["node_modules/vitest/vitest.mjs", "run", "--config", "bench/vitest.config.ts"];
  if (fs.existsSync(`bench/${name}.mjs`)) return [`bench/${name}.mjs`];
  const outfile = `node_modules/.cache/bench/${name}.mjs`;
  const entryPoints = [`bench/${name}.ts`];
  await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
  return [outfile];
}

const [chosen, ...args] = process.argv.slice(2);
if (chosen && !NAMES.includes(chosen)) {
  console.error(`There is no benchmark "${chosen}". Name one of: ${NAMES.join(", ")}.`);
  process.exit(2);
}
if (!chosen || TABLE.includes(chosen)) {
  const cores = `${os.availableParallelism()} cores (${os.cpus()[0]?.model.trim()})`;
  console.log(`Node ${process.versions.node} on ${os.type()}, ${cores}, load ${os.loadavg()[0].toFixed(1)}.\n`);
  console.log("| Figure | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|");
}
for (const name of chosen ? [chosen] : TABLE) {
  const { status } = spawnSync(process.execPath, [...(await commandOf(name)), ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
