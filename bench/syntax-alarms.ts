// How many ordinary commits the syntax rules and the tracing of values flag. docs/measurements.md has the command and the figures.
import { execFileSync, spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { unique } from "../src/base/lists.ts";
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
const BATCH = 25;
const NO_BLOB = "0".repeat(40);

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

/** By object id. Docs and fixtures seldom change from one commit to the next. */
const blobs = new Map<string, string>();

/** A submodule has no text. */
function readBlobs(repository: string, ids: string[]): string[] {
  const missing = unique(ids).filter((id) => !blobs.has(id));
  const output = missing.length > 0 ? git(repository, ["cat-file", "--batch"], `${missing.join("\n")}\n`) : Buffer.of();
  let offset = 0;
  for (const id of missing) {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("utf8", offset, start).split(" ")[2]);
    offset = Number.isNaN(size) ? start : start + size + 1;
    blobs.set(id, Number.isNaN(size) ? "" : decodeText(output.subarray(start, start + size)));
  }
  return ids.map((id) => blobs.get(id) ?? "");
}

interface Commit {
  commit: string;
  /** With the ids of the old and the new text. */
  files: { path: string; ids: string[] }[];
}

const idsIn = (files: Commit["files"]): string[] => files.flatMap(({ ids }) => ids);

function historyOf(repository: string): Commit[] {
  const options = [
    "--no-merges",
    "--min-parents=1",
    `--max-count=${MAX_HISTORY}`,
    "--raw",
    "--no-abbrev",
    "-M100%",
    "--format=%x00%H",
  ];
  const entries = decodeText(git(repository, ["log", ...options]))
    .split("\0")
    .slice(1);
  return entries.map((entry) => {
    const [commit = "", ...lines] = entry.split("\n").filter(Boolean);
    const rows = lines.map((line) => line.split("\t"));
    return {
      commit,
      files: rows.map(([entry = "", from = "", path = from]) => ({ path, ids: entry.split(" ").slice(2, 4) })),
    };
  });
}

function mayCount({ files }: Commit): boolean {
  const isSource = ({ path }: { path: string }): boolean => !TEST_PATH.test(path) && languageOf(path) !== null;
  const mayTest = files.some(({ path }) => TEST_PATH.test(path) || mayHoldTests(path, ""));
  return files.some(isSource) && mayTest && files.length <= MAX_FILES;
}

function changesIn(repository: string, { files }: Commit): { source: TextChange[]; tests: TextFile[] } | null {
  const texts = readBlobs(repository, idsIn(files));
  const changes = files.map(({ path, ids }, at) => ({
    path,
    before: ids[0] === NO_BLOB ? null : (texts[2 * at] ?? ""),
    after: ids[1] === NO_BLOB ? null : (texts[2 * at + 1] ?? ""),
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
  const args = ["-C", repository, "grep", "--threads=1", "-IiwozF", "-f", "-", `${commit}^`];
  const { stdout } = spawnSync("git", args, { input: words.join("\n"), encoding: "utf8", maxBuffer: 2 ** 30 });
  return [...stdout.matchAll(/[^:]*:([^\0]*)\0(.*)\n/g)]
    .map(([, path = "", text = ""]) => ({ path, text }))
    .filter(({ path }) => !TEST_PATH.test(path));
}

function filesAt(repository: string, commit: string): Map<string, string> {
  const entries = fields(git(repository, ["ls-tree", "-r", "-z", commit])).map((entry) => entry.split(/ (?=\w+\t)|\t/));
  return new Map(entries.map(([, id = "", path = ""]) => [path, id]));
}

function readFiles(repository: string, ids: Map<string, string>, paths: string[]): TextFile[] {
  const texts = readBlobs(
    repository,
    paths.map((path) => ids.get(path) ?? NO_BLOB),
  );
  return paths.map((path, at) => ({ path, text: texts[at] ?? "" }));
}

/** Against the tests that the commit changes, as if they had been written first and had failed. Null without any. */
async function findingsIn(repository: string, { commit, files }: Commit): Promise<Finding[] | null> {
  const { source, tests } = changesIn(repository, { commit, files }) ?? {};
  if (!source || !tests) return null;
  const ids = filesAt(repository, commit);
  const paths = [...ids.keys()];
  const testPaths = paths.filter((path) => TEST_PATH.test(path));
  const support = supportOf(
    tests,
    testPaths.filter((path) => !TEST_NAME.test(path) && !languageOf(path)),
  );
  const traced = await traceValues({
    changes: changesToTrace(source),
    tests: async () => [...tests, ...readFiles(repository, ids, support)].filter(({ text }) => !text.includes("\0")),
    failures: async () => [WRONG_AMOUNT],
    docs: async () =>
      readFiles(repository, ids, docsAmong(paths.filter((path) => !TEST_PATH.test(path)))).map(
        ({ path, text }) => source.find((change) => change.path === path) ?? { path, before: text, after: text },
      ),
    search: async (words) => search(repository, commit, words),
  });
  const changes = source
    .filter(({ path }) => languageOf(path))
    .map((change) => ({ ...change, after: change.after ?? "" }));
  const syntax = syntaxFindings({ changes, testPaths, trustsExitCode: false }).map(
    (one): Finding => ({ ...one, level: "suspect" }),
  );
  return [...syntax, ...traced.findings, ...traced.weakSigns];
}

async function measure(repository: string, limit: number): Promise<Record<"commits" | "flagged" | "asked", number>> {
  const history = historyOf(repository);
  const counts = { commits: 0, flagged: 0, asked: 0 };
  const candidates = history.filter(mayCount);
  blobs.clear();
  for (const [at, { commit, files }] of candidates.entries()) {
    if (counts.commits === limit) break;
    // Git unpacks a file's versions far quicker together.
    if (at % BATCH === 0) readBlobs(repository, idsIn(candidates.slice(at, at + BATCH).flatMap((next) => next.files)));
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
