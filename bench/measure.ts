import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { packageRoot } from "../src/base/install.ts";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
for (const folder of ["home", "tmp"]) fs.mkdirSync(path.join(scratch, folder));

export const FAIRGREEN = [process.execPath, path.join(packageRoot, "dist/fairgreen.js")];

/** Nearly empty, since variables such as NODE_EXTRA_CA_CERTS slow Node's start and would flatter every ratio. */
export const ENV = {
  PATH: process.env.PATH,
  HOME: path.join(scratch, "home"),
  TMPDIR: path.join(scratch, "tmp"),
  LANG: "C.UTF-8",
};

/** What the command printed. Throws unless it ends with this code. */
export function run(cwd: string, [program = "", ...args]: string[], exit = 0): { stdout: string; stderr: string } {
  const result = spawnSync(program, args, { cwd, env: ENV, encoding: "utf8", maxBuffer: Number.POSITIVE_INFINITY });
  if (result.status === exit) return result;
  throw new Error(`${program} ${args.join(" ")} ended with ${result.status}:\n${result.stdout}${result.stderr}`);
}

/** A repository with these files committed. */
export function makeProject(files: Record<string, string>): string {
  const root = fs.mkdtempSync(path.join(scratch, "project-"));
  for (const [name, text] of Object.entries({ ".gitignore": "node_modules\n__pycache__/\n", ...files })) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  const git = ["git", "-c", "gc.auto=0", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"];
  for (const step of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Start"],
  ])
    run(root, [...git, ...step]);
  return root;
}

/** Wall time, in milliseconds. */
export async function timed(job: () => unknown): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

export interface Comparison {
  measured: number;
  baseline: number;
  ratio: number;
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Takes turns between the two, after one round that is not counted. Each of the three figures is a median. */
export async function compare(
  rounds: number,
  measure: () => Promise<number>,
  measureBaseline: () => Promise<number>,
): Promise<Comparison> {
  const pairs: [number, number][] = [];
  for (let round = 0; round <= rounds; round++) pairs.push([await measure(), await measureBaseline()]);
  pairs.shift();
  return {
    measured: median(pairs.map(([measured]) => measured)),
    baseline: median(pairs.map(([, baseline]) => baseline)),
    ratio: median(pairs.map(([measured, baseline]) => measured / baseline)),
  };
}

/** Prints a row of the table. A missed target fails the run. */
export function printRow(
  cells: [figure: string, measured: string, baseline: string, ratio: string, target: string],
  holds: boolean,
): void {
  console.log(`| ${cells.join(" | ")}${holds ? "" : ", **missed**"} |`);
  if (!holds) process.exitCode = 1;
}

export function printRatio(
  figure: string,
  against: string,
  { measured, baseline, ratio }: Comparison,
  most: number,
): void {
  const time = (ms: number): string => (ms < 2000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
  printRow([figure, time(measured), `${against}: ${time(baseline)}`, ratio.toFixed(2), `${most}`], ratio <= most);
}
