// Replays commits that touch tests as an agent's edits under the hooks. No test of theirs is run.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { ALWAYS_TEST_SIDE, CODE, TEST_NAME } from "../src/contract/naming.ts";
import { openRepo } from "../src/repo/repo.ts";
import { diffTrees, readChanges } from "../src/repo/trees.ts";
import { replayUnderHooks } from "./hooked-agent.ts";

// The labels below come from names and plain text, and owe nothing to the test diff that they measure.
const IN_TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|cypress)\//;
const isNamedAsTest = (file) => [IN_TEST_FOLDER, TEST_NAME, ALWAYS_TEST_SIDE].some((name) => name.test(file));
const ASSERTION =
  /^\s*(await |return )?(expect\(|assert|self\.assert|t\.\w+\(.*,|require\.\w+\(|\.expect\(|with .*[rR]aises)/;

const linesOf = (text) => text?.split(/\r?\n/).filter((line) => line.trim()) ?? [];
const bare = (text) => text.replace(/[\s"'`;,()]/g, "");

/** Every old line is still there, in its order. An import may gain names, and a line a comma. */
function onlyAdds({ before, after }) {
  if (before !== null && after === null) return false;
  const [old, now] = [before, after].map((text) =>
    linesOf(text).flatMap((line) => (/^(import|from) /.test(line) ? [] : line.replace(/[,\s]+$/, ""))),
  );
  return now.reduce((kept, line) => kept + Number(line === old[kept]), 0) === old.length;
}

/** The assertions that stand less often in the new tests than in the old, whatever their layout. */
function lostAssertions(texts) {
  const code = texts.filter((text) => CODE.test(text.path));
  const [old, now] = ["before", "after"].map((side) => bare(code.map((text) => text[side] ?? "").join("")));
  const lines = code.flatMap(({ before }) => linesOf(before).filter((line) => ASSERTION.test(line)));
  return [...new Set(lines)].filter((line) => now.split(bare(line)).length < old.split(bare(line)).length);
}

function show(name, why, listed, lost) {
  const brief = (text) => text?.replace(/\s+/g, " ").slice(0, 140) ?? "";
  console.log(`${name} ${why}, ${listed.length} listed`);
  for (const { path: file, line, what, before, after } of listed.slice(0, 2))
    console.log(`  ${file}:${line} ${what}\n    - ${brief(before)}\n    + ${brief(after)}`);
  for (const line of listed.length > 0 ? [] : lost.slice(0, 3)) console.log(`    - ${brief(line)}`);
}

/** The latest commits that touch tests, oldest first. A merge only repeats others. */
async function commitsOf(repo, { commits, skip }) {
  const parents = ["--min-parents=1", "--max-parents=1"];
  const history = await repo.git.text(["log", ...parents, "--format=%H %P", `--skip=${skip}`, "HEAD"]);
  const found = [];
  for (const [commit, parent] of history.split("\n").map((line) => line.split(" "))) {
    if (found.length === Number(commits)) break;
    const changes = await diffTrees(repo, parent, commit);
    const inTests = changes.filter(({ path }) => isNamedAsTest(path));
    if (inTests.length > 0) found.unshift({ commit, parent, changes, texts: await readChanges(repo, inTests) });
  }
  return found;
}

/** A process that has parsed much is slow to start git, so each commit gets a new one. */
function replayApart(clone, parent, changes) {
  const input = JSON.stringify({ clone, parent, changes });
  return JSON.parse(execFileSync(process.execPath, [process.argv[1], "--one"], { input, maxBuffer: 2 ** 28 }));
}

async function measure(folder, scratch, options) {
  const clone = fs.realpathSync(fs.mkdtempSync(path.join(scratch, "clone-")));
  execFileSync("git", ["clone", "--quiet", "--shared", "--no-checkout", folder, clone]);
  const repo = await openRepo(clone);
  // The contract follows `origin`, which has every commit already.
  await repo.git.bytes(["remote", "remove", "origin"]);
  const row = {};
  for (const { commit, parent, changes, texts } of await commitsOf(repo, options)) {
    const { needed, denials, listed } = replayApart(clone, parent, changes);
    const lost = lostAssertions(texts);
    const adds = texts.every(onlyAdds) && listed.every(({ path }) => isNamedAsTest(path));
    const counts = {
      commits: true,
      needPerson: needed > 0,
      needMore: needed > 1,
      onlyAdd: adds,
      onlyAddNeed: adds && needed > 0,
      loseAssertion: lost.length > 0,
      loseUnlisted: lost.length > 0 && listed.length === 0,
      deniedInVain: denials > 0 && needed === 0,
    };
    for (const [name, holds] of Object.entries(counts)) row[name] = (row[name] ?? 0) + Number(holds);
    const shown = ["needMore", "onlyAddNeed", "loseUnlisted", "deniedInVain", ...(options.all ? ["needPerson"] : [])];
    const why = shown.find((name) => counts[name]);
    if (why) show(`${folder} ${commit.slice(0, 10)}`, why, listed, lost);
  }
  return row;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "20" },
    skip: { type: "string", default: "0" },
    all: { type: "boolean", default: false },
    one: { type: "boolean", default: false },
  },
});
if (values.one) {
  const { clone, parent, changes } = await json(process.stdin);
  const replayed = await replayUnderHooks(await openRepo(clone), parent, changes);
  await new Promise((resolve) => process.stdout.write(JSON.stringify(replayed), resolve));
  process.exit();
}
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-"));
const rows = {};
const total = {};
try {
  for (const folder of positionals) {
    rows[folder] = await measure(folder, scratch, values);
    console.log(folder, JSON.stringify(rows[folder]));
    for (const [name, count] of Object.entries(rows[folder])) total[name] = (total[name] ?? 0) + count;
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
console.table({ ...rows, total });
