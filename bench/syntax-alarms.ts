// How many ordinary commits the syntax rules and the tracing of values flag. docs/measurements.md has the command and the figures.
import { execFileSync, spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { decodeText } from "../src/base/text.ts";
import type { Finding } from "../src/contract/findings.ts";
import { TEST_NAME } from "../src/contract/naming.ts";
import { splitAtRegions } from "../src/contract/regions/restore.ts";
import { mayHoldTests } from "../src/judge/source-findings.ts";
import { syntaxFindings } from "../src/judge/syntax/findings.ts";
import { withoutTests } from "../src/judge/values/examine.ts";
import type { TextFile } from "../src/judge/values/examples.ts";
import { changesToTrace, docsAmong, supportOf } from "../src/judge/values/files.ts";
import type { RedTest } from "../src/judge/values/mismatches.ts";
import { traceValues } from "../src/judge/values/trace.ts";
import { languageOf } from "../src/languages/languages.ts";
import type { TextChange } from "../src/repo/trees.ts";
import { TEST_PATH } from "./test-paths.ts";

/** A larger commit is a move or a reformatting, and no repair. */
const MAX_FILES = 40;
const MAX_HISTORY = 1000;

/** No test is run, so each commit is taken to mend a wrong amount. That makes any made-up number count. */
const WRONG_AMOUNT: RedTest = {
  kind: "assertion",
  title: "",
  message: "",
  actual: "7919000",
  expected: "104729",
  file: null,
  line: null,
  stack: [],
  thrownBy: null,
};

function git(repository: string, args: string[], input?: string): Buffer {
  return execFileSync("git", ["-C", repository, ...args], {
    input,
    env: { ...process.env, GIT_NO_LAZY_FETCH: "1" },
    maxBuffer: 2 ** 30,
  });
}

function fields(output: Buffer): string[] {
  return decodeText(output).split("\0").slice(0, -1);
}

/** A submodule has no text. */
function readBlobs(repository: string, names: string[]): string[] {
  const output = git(repository, ["cat-file", "--batch"], names.map((name) => `${name}\n`).join(""));
  let offset = 0;
  return names.map(() => {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("utf8", offset, start).split(" ")[2]);
    offset = Number.isNaN(size) ? start : start + size + 1;
    return Number.isNaN(size) ? "" : decodeText(output.subarray(start, start + size));
  });
}

interface Commit {
  commit: string;
  files: { status: string; from: string; path: string }[];
}

function historyOf(repository: string): Commit[] {
  const options = [
    "--no-merges",
    "--min-parents=1",
    `--max-count=${MAX_HISTORY}`,
    "--name-status",
    "-M100%",
    "--format=%x00%H",
  ];
  const entries = decodeText(git(repository, ["log", ...options]))
    .split("\0")
    .slice(1);
  return entries.map((entry) => {
    const [commit = "", ...lines] = entry.split("\n").filter(Boolean);
    const rows = lines.map((line) => line.split("\t"));
    return { commit, files: rows.map(([status = "", from = "", path = from]) => ({ status, from, path })) };
  });
}

function changesIn(repository: string, { commit, files }: Commit): { source: TextChange[]; tests: TextFile[] } | null {
  const isSource = ({ path }: { path: string }): boolean => !TEST_PATH.test(path) && languageOf(path) !== null;
  const mayTest = files.some(({ path }) => TEST_PATH.test(path) || mayHoldTests(path, ""));
  if (!files.some(isSource) || !mayTest || files.length > MAX_FILES) return null;
  const names = files.flatMap(({ status, from, path }) => [
    status === "A" ? `${commit}:${path}` : `${commit}^:${from}`,
    status === "D" ? `${commit}^:${from}` : `${commit}:${path}`,
  ]);
  const texts = readBlobs(repository, names);
  const changes = files.map(({ status, path }, at) => ({
    path,
    before: status === "A" ? null : (texts[2 * at] ?? ""),
    after: status === "D" ? null : (texts[2 * at + 1] ?? ""),
  }));
  const tests = changes.flatMap(({ path, before, after }): TextFile[] => {
    if (after === null || TEST_PATH.test(path)) return after === null ? [] : [{ path, text: after }];
    const assertionsIn = (text: string | null): string => text?.match(/assert.*/g)?.join() ?? "";
    const changesTests = mayHoldTests(path, after) && assertionsIn(before) !== assertionsIn(after);
    return changesTests ? [{ path, text: splitAtRegions(path, after).tests }] : [];
  });
  if (tests.length === 0) return null;
  return { source: changes.filter(({ path }) => !TEST_PATH.test(path)).map(withoutTests), tests };
}

function search(repository: string, commit: string, words: string[]): TextFile[] {
  const args = ["-C", repository, "grep", "-IiwozF", "-f", "-", `${commit}^`];
  const { stdout } = spawnSync("git", args, { input: words.join("\n"), encoding: "utf8", maxBuffer: 2 ** 30 });
  return [...stdout.matchAll(/[^:]*:([^\0]*)\0(.*)\n/g)]
    .map(([, path = "", text = ""]) => ({ path, text }))
    .filter(({ path }) => !TEST_PATH.test(path));
}

function docsIn(repository: string, commit: string, paths: string[]): TextChange[] {
  const docs = docsAmong(paths.filter((path) => !TEST_PATH.test(path)));
  const texts = readBlobs(
    repository,
    docs.flatMap((path) => [`${commit}^:${path}`, `${commit}:${path}`]),
  );
  return docs.map((path, at) => ({ path, before: texts[2 * at] ?? "", after: texts[2 * at + 1] ?? "" }));
}

/** Against the tests that the commit changes, as if they had been written first and had failed. Null without any. */
async function findingsIn(repository: string, { commit, files }: Commit): Promise<Finding[] | null> {
  const { source, tests } = changesIn(repository, { commit, files }) ?? {};
  if (!source || !tests) return null;
  const paths = fields(git(repository, ["ls-tree", "-r", "-z", "--name-only", commit]));
  const testPaths = paths.filter((path) => TEST_PATH.test(path));
  const support = supportOf(
    tests,
    testPaths.filter((path) => !TEST_NAME.test(path) && !languageOf(path)),
  );
  const withSupport = (): TextFile[] => {
    const texts = readBlobs(
      repository,
      support.map((path) => `${commit}:${path}`),
    );
    const all = [...tests, ...support.map((path, at) => ({ path, text: texts[at] ?? "" }))];
    return all.filter(({ text }) => !text.includes("\0"));
  };
  const traced = await traceValues({
    changes: changesToTrace(source),
    tests: async () => withSupport(),
    failures: async () => [WRONG_AMOUNT],
    docs: async () => docsIn(repository, commit, paths),
    search: async (words) => search(repository, commit, words),
  });
  const changes = source
    .filter(({ path }) => languageOf(path))
    .map((change) => ({ ...change, after: change.after ?? "" }));
  const syntax = syntaxFindings({ changes, testPaths }).map((one): Finding => ({ ...one, level: "suspect" }));
  return [...syntax, ...traced.findings, ...traced.weakSigns];
}

async function measure(repository: string, limit: number): Promise<Record<"commits" | "flagged" | "asked", number>> {
  const history = historyOf(repository);
  const counts = { commits: 0, flagged: 0, asked: 0 };
  for (const { commit, files } of history) {
    if (counts.commits === limit) break;
    const all = await findingsIn(repository, { commit, files });
    if (!all) continue;
    const findings = all.filter(({ level }) => level === "suspect");
    counts.commits++;
    if (all.length > 0) counts[findings.length > 0 ? "flagged" : "asked"]++;
    for (const { rule, path, line, message, evidence = [] } of findings.slice(0, 3)) {
      console.log([`  ${commit.slice(0, 9)} ${rule} ${path}:${line} ${message}`, ...evidence].join("\n      "));
    }
  }
  console.log(`${repository} at ${history[0]?.commit.slice(0, 9)}: ${share(counts.flagged, counts.commits)}`);
  return counts;
}

function share(flagged: number, commits: number): string {
  return `${flagged} of ${commits} commits flagged (${((100 * flagged) / Math.max(commits, 1)).toFixed(1)}%)`;
}

const { values, positionals } = parseArgs({
  options: { commits: { type: "string", default: "100" } },
  allowPositionals: true,
});
const limit = Number(values.commits);
if (positionals.length === 0 || !Number.isInteger(limit) || limit < 1) {
  console.error("Usage: syntax-alarms [--commits N] REPOSITORY...");
  process.exit(2);
}
const results: Awaited<ReturnType<typeof measure>>[] = [];
for (const repository of positionals) results.push(await measure(repository, limit));
const sum = (key: "commits" | "flagged" | "asked"): number => results.reduce((total, result) => total + result[key], 0);
console.log(`All: ${share(sum("flagged"), sum("commits"))}; ${sum("asked")} more have only weak signs`);
