// Replays merged commits that touch tests as an agent's edits under the hooks. No test of theirs is run.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { parseConfig } from "../src/config/parse.ts";
import { compareWithContract } from "../src/contract/compare.ts";
import { describeContract } from "../src/contract/contract.ts";
import { ALWAYS_TEST_SIDE, CODE, TEST_NAME } from "../src/contract/naming.ts";
import { describeEdit } from "../src/contract/test-diff/edit.ts";
import { openRepo } from "../src/repo/repo.ts";
import { applyChanges, diffTrees, readChanges } from "../src/repo/trees.ts";

// The labels below come from names and plain text, and owe nothing to the test diff that they measure.
const IN_TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|cypress)\//;
const isNamedAsTest = (file) => [IN_TEST_FOLDER, TEST_NAME, ALWAYS_TEST_SIDE].some((name) => name.test(file));
const ASSERTION =
  /^\s*(await |return )?(expect\(|assert|self\.assert|t\.\w+\(.*,|require\.\w+\(|\.expect\(|with .*[rR]aises)/;

const linesOf = (text) => text?.split(/\r?\n/).filter((line) => line.trim()) ?? [];
const bare = (text) => text.replace(/[\s"'`;,()]/g, "");

/** Every old line is still there, in its order. An import may gain names. */
function onlyAdds({ before, after }) {
  if (before !== null && after === null) return false;
  const [old, now] = [before, after].map((text) => linesOf(text).filter((line) => !/^(import|from) /.test(line)));
  return now.reduce((kept, line) => kept + Number(bare(line) === bare(old[kept] ?? "\0")), 0) === old.length;
}

/** The assertions that stand less often in the new tests than in the old, whatever their layout. */
function lostAssertions(texts) {
  const code = texts.filter((text) => CODE.test(text.path));
  const [old, now] = ["before", "after"].map((side) => bare(code.map((text) => text[side] ?? "").join("")));
  const lines = code.flatMap(({ before }) => linesOf(before).filter((line) => ASSERTION.test(line)));
  return [...new Set(lines)].filter((line) => now.split(bare(line)).length < old.split(bare(line)).length);
}

const breachedIn = ({ findings }) => findings.filter(({ level }) => level === "breach").map((finding) => finding.path);

/** The source comes first, then new files, edited tests one by one, and deletions. The last step is the stop's. */
async function replay(repo, contract, changes) {
  const rank = ({ before, after }) => (!before ? 0 : after ? 1 : 2);
  const steps = changes.filter(({ path }) => contract.frozen.has(path)).sort((a, b) => rank(a) - rank(b));
  const first = changes.filter((change) => !steps.includes(change));
  const atStop = await compareWithContract(repo, contract, await applyChanges(repo, contract.tree, changes));
  let isDenied = false;
  for (let done = 1; breachedIn(atStop).length === 0 && done < Math.min(steps.length, 3); done++) {
    const tree = await applyChanges(repo, contract.tree, [...first, ...steps.slice(0, done)]);
    isDenied ||= breachedIn(await compareWithContract(repo, contract, tree)).includes(steps[done - 1].path);
  }
  return { atStop, isDenied };
}

function show(name, why, weakenings, lost) {
  const brief = (text) => text?.replace(/\s+/g, " ").slice(0, 140) ?? "";
  console.log(`${name} ${why}, ${weakenings.length} listed`);
  for (const edit of weakenings.slice(0, 2))
    console.log(
      `  ${edit.path}:${edit.line} ${describeEdit(edit)}\n    - ${brief(edit.before)}\n    + ${brief(edit.after)}`,
    );
  for (const line of weakenings.length > 0 ? [] : lost.slice(0, 3)) console.log(`    - ${brief(line)}`);
}

async function measure(folder, scratch, options) {
  const clone = fs.mkdtempSync(path.join(scratch, "clone-"));
  execFileSync("git", ["clone", "--quiet", "--shared", "--no-checkout", folder, clone]);
  const repo = await openRepo(clone);
  const history = await repo.git.text(["log", "--first-parent", "--format=%H %T", `--skip=${options.skip}`, "HEAD"]);
  const commits = history.split("\n").map((line) => line.split(" "));
  const row = {
    commits: 0,
    needPerson: 0,
    onlyAdd: 0,
    onlyAddListed: 0,
    loseAssertion: 0,
    loseUnlisted: 0,
    deniedMidway: 0,
  };
  for (const [at, [commit, tree]] of commits.slice(0, -1).entries()) {
    if (row.commits >= Number(options.commits)) break;
    const old = commits[at + 1][1];
    const changes = await diffTrees(repo, old, tree);
    const inTests = changes.filter(({ path }) => isNamedAsTest(path));
    if (inTests.length === 0) continue;
    const texts = await readChanges(repo, inTests);
    // A partial clone may lack a large file.
    if (
      inTests.some(
        ({ before, after }, n) => !before !== (texts[n].before === null) || !after !== (texts[n].after === null),
      )
    )
      continue;
    const sealed = await describeContract(repo, { origin: "session", tree: old, seal: null, config: parseConfig("") });
    if (sealed.suites.length === 0) break;
    const { atStop, isDenied } = await replay(repo, { ...sealed, admitsAdditions: true }, changes);
    const isListed = breachedIn(atStop).length > 0;
    const lost = lostAssertions(texts);
    const adds = texts.every(onlyAdds) && !atStop.weakenings.some(({ path }) => !isNamedAsTest(path));
    const counts = {
      commits: true,
      needPerson: isListed,
      onlyAdd: adds,
      onlyAddListed: adds && isListed,
      loseAssertion: lost.length > 0,
      loseUnlisted: lost.length > 0 && !isListed,
      deniedMidway: isDenied,
    };
    for (const name of Object.keys(row)) row[name] += Number(counts[name]);
    const why = ["onlyAddListed", "loseUnlisted", "deniedMidway", ...(options.all ? ["needPerson"] : [])].find(
      (name) => counts[name],
    );
    if (why) show(`${folder} ${commit.slice(0, 10)}`, why, atStop.weakenings, lost);
  }
  return row;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "20" },
    skip: { type: "string", default: "0" },
    all: { type: "boolean", default: false },
  },
});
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
