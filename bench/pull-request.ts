// What a pull request's verdict costs in a fresh clone, beside the project's own test command.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { lstat } from "../src/base/files.ts";
import type { RunRecord } from "../src/runs/run-record.ts";
import { ENV, FAIRGREEN } from "./measure.ts";

const TARGET = 1.3;
const USAGE = "npm run bench -- pull-request [--install COMMAND] [--test COMMAND] CLONE COMMIT...";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    install: { type: "string", default: "npm install --ignore-scripts --no-package-lock --no-audit --no-fund" },
    test: { type: "string", default: "npm test" },
  },
});
const [clone, ...commits] = positionals;
if (!clone || !lstat(clone) || commits.length === 0) {
  console.error(`Name a clone and its commits: ${USAGE}`);
  process.exit(2);
}

interface Timing {
  wall: number;
  processor: number;
  exit: number | null;
  stdout: string;
}

/** A sandbox's processes end as orphans. Only as the first process of a namespace does the shell count their time. */
const AS_FIRST = [[], ["--user", "--map-current-user"]]
  .map((user) => ["unshare", ...user, "--pid", "--fork", "--mount-proc"])
  .find(([program = "", ...args]) => spawnSync(program, [...args, "true"]).status === 0);

/** In seconds. */
function measure(cwd: string, argv: string[]): Timing {
  const script = '"$@"; code=$?; sleep 0.05; times >&3; exit $code';
  const env = { ...ENV, CI: "true", FAIRGREEN_ISOLATION: process.env.FAIRGREEN_ISOLATION };
  const startedAt = performance.now();
  const [program = "", ...args] = [...(AS_FIRST ?? []), "bash", "-c", script, "bash", ...argv];
  const { status, output } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  const spent = [...(output[3] ?? "").matchAll(/(\d+)m([\d.]+)s/g)].map(([, m, s]) => 60 * Number(m) + Number(s));
  const processor = spent.reduce((sum, seconds) => sum + seconds, 0);
  return { wall: (performance.now() - startedAt) / 1000, processor, exit: status, stdout: output[1] ?? "" };
}

function compare(from: string, commit: string, folder: string): void {
  const git = (...args: string[]): string => execFileSync("git", args, { cwd: folder, encoding: "utf8" }).trim();
  git("clone", "--quiet", "--shared", "--no-checkout", path.resolve(from), ".");
  git("checkout", "--quiet", "--detach", commit);
  execFileSync("sh", ["-c", values.install], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  // The verdict comes first, so that it finds no cache that the tests left.
  const ours = measure(folder, [...FAIRGREEN, "run", "--base", git("rev-parse", "HEAD^"), "--json"]);
  const own = measure(folder, ["sh", "-c", values.test]);
  const { verdict, checks = [] }: Partial<RunRecord> = JSON.parse(ours.stdout);
  const ratio = (clock: "wall" | "processor"): string =>
    `${(ours[clock] / own[clock]).toFixed(2)} (${ours[clock].toFixed(1)} s for ${own[clock].toFixed(1)} s)`;
  console.log(`${commit}: ${verdict ?? ours.stdout}; \`${values.test}\` ended with ${own.exit}`);
  console.log(
    `  wall time ${ratio("wall")}; processor time ${AS_FIRST ? ratio("processor") : "unknown"}; target ${TARGET}`,
  );
  for (const { name, suite, detail } of checks) if (suite) console.log(`  ${name} of ${suite}: ${detail}`);
  if (verdict !== "green" || own.exit !== 0 || ours.wall > TARGET * own.wall) process.exitCode = 1;
}

console.log(`Node ${process.versions.node}, ${os.availableParallelism()} cores, load ${os.loadavg()[0]?.toFixed(1)}.`);
for (const commit of commits) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-pull-request-"));
  try {
    compare(clone, commit, folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
