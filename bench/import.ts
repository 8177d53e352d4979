// Imports generated reports of growing size, and prints the time and peak memory of each. Run after a build.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const CLI = path.resolve("dist/fairgreen.js");
const SIZES = [10_000, 100_000, 1_000_000];
const MAX_MEGABYTES = 300;
/** One case in this many fails, each with a cause of its own. */
const FAIL_EVERY = Number(process.argv[2] ?? 20);
const TELL_USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

function writeReport(file: string, cases: number): void {
  const descriptor = fs.openSync(file, "w");
  fs.writeSync(descriptor, '<testsuite name="suite">\n');
  for (let index = 0; index < cases; index++) {
    const failure = index % FAIL_EVERY ? "" : `<failure message="expected ${index} to be 1">at f (a.js:1:1)</failure>`;
    const names = `classname="com.example.Class${index % 300}" name="handles input number ${index}"`;
    fs.writeSync(descriptor, `<testcase ${names} time="0.01">${failure}</testcase>\n`);
  }
  fs.writeSync(descriptor, "</testsuite>\n");
  fs.closeSync(descriptor);
}

function measure(cwd: string, args: string[]): { seconds: number; megabytes: number } {
  const env = { PATH: process.env.PATH };
  const { stderr } = spawnSync(process.execPath, ["--import", TELL_USAGE, CLI, ...args], {
    ...{ cwd, env, encoding: "utf8" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const usage = JSON.parse(stderr) as NodeJS.ResourceUsage;
  return { seconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6, megabytes: Math.round(usage.maxRSS / 1024) };
}

let previous = Number.POSITIVE_INFINITY;
for (const cases of SIZES) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-"));
  try {
    execFileSync("git", ["init", "-q", folder]);
    writeReport(path.join(folder, "report.xml"), cases);
    const { seconds, megabytes } = measure(folder, ["import", "report.xml"]);
    const report = measure(folder, ["report", "--format", "junit"]);
    const { runs } = JSON.parse(execFileSync(process.execPath, [CLI, "runs", "--json"], { cwd: folder }).toString());
    const growth = cases === SIZES[0] ? "" : ` (${(seconds / previous).toFixed(1)} times the last)`;
    console.log(
      `${cases} cases: ${seconds.toFixed(1)} s of CPU${growth}, ${megabytes} MB; report: ${report.megabytes} MB`,
    );
    const fits = Math.max(megabytes, report.megabytes) <= MAX_MEGABYTES;
    if (runs[0].tests.total !== cases || !fits || seconds > 10 * previous) process.exitCode = 1;
    previous = seconds;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
