// Imports generated reports of growing size, each into a new repository, and takes the time and the peak memory.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ENV, FAIRGREEN, makeProject, printRatio, printRow, run } from "./measure.ts";

const MAX_MEGABYTES = 300;
/** One case in this many fails, each with a cause of its own. */
const FAIL_EVERY = Number(process.argv[2] ?? 20);
const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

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

function measure(cwd: string, args: string[]): { ms: number; megabytes: number } {
  const start = performance.now();
  const { stderr } = spawnSync(process.execPath, ["--import", TELL_PEAK, ...FAIRGREEN.slice(1), ...args], {
    cwd,
    env: ENV,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  // A long import logs its progress there first.
  const kilobytes = Number(stderr.trim().split("\n").at(-1));
  return { ms: performance.now() - start, megabytes: Math.round(kilobytes / 1024) };
}

function importCases(cases: number): { root: string; count: string; ms: number; megabytes: number } {
  const root = makeProject({});
  writeReport(path.join(root, "report.xml"), cases);
  const usage = measure(root, ["import", "report.xml"]);
  const { total } = JSON.parse(run(root, [...FAIRGREEN, "runs", "--json"]).stdout).runs[0].tests;
  if (total !== cases) throw new Error(`Of ${cases} cases, ${total} were recorded.`);
  return { root, count: `${cases.toLocaleString("en")} cases`, ...usage };
}

const [small, medium, large] = [importCases(10_000), importCases(100_000), importCases(1_000_000)];
for (const [less, more] of [
  [small, medium],
  [medium, large],
] as const) {
  const comparison = { measured: more.ms, baseline: less.ms, ratio: more.ms / less.ms };
  printRatio(`Importing ${more.count}`, less.count, comparison, 10);
}
for (const [figure, peak, baseline] of [
  [`Memory to import ${large.count}`, large, small],
  [
    "Memory to print them as JUnit",
    ...[large, small].map(({ root }) => measure(root, ["report", "--format", "junit"])),
  ],
] as [string, typeof large, typeof small][]) {
  const ratio = (peak.megabytes / baseline.megabytes).toFixed(2);
  const cells = [
    `${peak.megabytes} MB`,
    `${small.count}: ${baseline.megabytes} MB`,
    ratio,
    `${MAX_MEGABYTES} MB`,
  ] as const;
  printRow([figure, ...cells], peak.megabytes <= MAX_MEGABYTES);
}
