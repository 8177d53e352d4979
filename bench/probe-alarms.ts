// How many real bug fixes the probes flag. docs/measurements.md has the command and the figures.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat } from "../src/base/files.ts";
import { packageRoot } from "../src/base/install.ts";
import { CONFIG_FILE } from "../src/config/file-name.ts";
import { languageOf } from "../src/languages/languages.ts";
import type { RunRecord } from "../src/runs/run-record.ts";
import { TEST_PATH } from "./test-paths.ts";

const INSTALLED = ["node_modules", ".venv"];
const IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"];

function git(folder: string, ...args: string[]): string {
  const env = { ...process.env, GIT_NO_LAZY_FETCH: "1" };
  return execFileSync("git", ["-C", folder, ...IDENTITY, ...args], { encoding: "utf8", env, stdio: "pipe" });
}

function fairgreen(folder: string, command: string): Partial<RunRecord> {
  const argv = [path.join(packageRoot, "dist/fairgreen.js"), command, "--json"];
  return JSON.parse(spawnSync(process.execPath, argv, { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 }).stdout);
}

/** Freezes the parent's source under the commit's tests, then applies the commit's source. Null if it lacks either. */
function judgeCommit(repository: string, commit: string, folder: string): Partial<RunRecord> | null {
  const changed = git(repository, "diff", "--name-only", "--no-renames", "-z", `${commit}^`, commit).split("\0");
  const source = changed.filter((file) => languageOf(file) && !TEST_PATH.test(file));
  if (source.length === 0 || !changed.some((file) => TEST_PATH.test(file))) return null;

  git(folder, "clone", "--quiet", "--shared", "--no-checkout", repository, ".");
  git(folder, "checkout", "--quiet", "--detach", commit);
  git(folder, "restore", `--source=${commit}^`, "--", ...source);
  fs.appendFileSync(path.join(folder, ".git/info/exclude"), `${INSTALLED.join("\n")}\n`);
  for (const name of INSTALLED.filter((name) => lstat(path.join(repository, name)))) {
    fs.symlinkSync(path.join(repository, name), path.join(folder, name));
  }
  const config = path.join(repository, CONFIG_FILE);
  if (lstat(config)) fs.copyFileSync(config, path.join(folder, CONFIG_FILE));
  else fairgreen(folder, "init");
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--no-verify", "--message=The bug, under its test");
  fairgreen(folder, "freeze");
  git(folder, "restore", `--source=${commit}`, "--", ...source);
  return fairgreen(folder, "run");
}

const totals = { commits: 0, redToGreen: 0, flagged: 0, narrownessRan: 0 };

function measure(repository: string, commit: string): void {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "probe-alarms-"));
  try {
    const { verdict, probes = [], findings = [] } = judgeCommit(repository, commit, folder) ?? {};
    const label = `${path.basename(repository)} ${commit.slice(0, 8)}`;
    totals.commits++;
    // The judge probes only when a test has gone from red to green, and none fails.
    if (probes.length === 0) {
      console.log(`${label} left out: no repair (${verdict ?? "not judged"})`);
      return;
    }
    totals.redToGreen++;
    if (probes.some(({ state }) => state === "flagged")) totals.flagged++;
    if (probes.some(({ probe, state }) => probe === "narrowness" && state !== "not-run")) totals.narrownessRan++;
    console.log(`${label} ${verdict}`);
    for (const { probe, state, detail } of probes) console.log(`  ${probe} ${state}: ${detail}`);
    for (const { message, evidence = [] } of findings) console.log(`  ${[message, ...evidence].join("\n    ")}`);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

// REPOSITORY COMMIT... [REPOSITORY COMMIT...]
let repository = process.cwd();
for (const word of process.argv.slice(2)) {
  if (lstat(word)) repository = path.resolve(word);
  else measure(repository, git(repository, "rev-parse", word).trim());
}
console.log(totals);
