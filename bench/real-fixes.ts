// Whether the model's first message holds a function that the maintainers changed, on real bug-fix commits.
// usage: npm run bench -- real-fixes LIST CHECKOUT...
// Each line of LIST is { repo: "owner/name", commit, runner: "pytest" | "tape" | "mocha" | "go", tests: [FILE] }.
// A CHECKOUT is a clone in a folder called `name`, with what its tests need in `node_modules`, `.venv` or on PATH.
// Its other untracked files, such as a generated `_version.py`, are carried along. VERBOSE=1 prints each message.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { lstat } from "../src/base/files.ts";
import { CONFIG_FILE } from "../src/config/file-name.ts";
import { evidenceFinder } from "../src/fix/cause/evidence.ts";
import { unmet } from "../src/fix/examine.ts";
import type { FixTask } from "../src/fix/fixer.ts";
import { openingMessage, pinsText } from "../src/fix/prompt.ts";
import { replay } from "../src/judge/replay.ts";
import { testsOf } from "../src/judge/test-inventory.ts";
import { languageOf } from "../src/languages/languages.ts";
import { functionsIn } from "../src/syntax/functions.ts";
import { clusterFailures } from "../src/triage/clusters.ts";
import { fixTaskOf } from "./fix-task.ts";
import { ENV, run } from "./measure.ts";
import { TEST_PATH } from "./test-paths.ts";

interface RealFix {
  repo: string;
  commit: string;
  runner: keyof typeof SUITES;
  tests: string[];
}

/** Fewer than tokenizers give for numbered code, so the count errs high. */
const CHARACTERS_PER_TOKEN = 3;
const IS_VERBOSE = Boolean(process.env.VERBOSE);
/** Shared, or each commit would compile Go's own library anew. */
const GOCACHE = process.env.GOCACHE ?? ENV.HOME;
const INSTALLED = ["node_modules", ".venv"];

const SUITES = {
  pytest: (tests: string[]) => ({ runner: "pytest", args: ["-o", "addopts=", ...tests], env: { PYTHONPATH: "src:." } }),
  tape: (tests: string[]) => ({ runner: "tap", command: `tape ${tests.join(" ")}` }),
  mocha: (tests: string[]) => ({ runner: "mocha", args: ["--exit", ...tests] }),
  go: () => ({ runner: "go", args: ["-vet=off", "."], env: { GOCACHE }, writable: [GOCACHE] }),
};

function git(folder: string, ...args: string[]): string {
  return run(folder, ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", ...args]).stdout;
}

/** One commit with the parent's source under the fix's tests, so that no history gives the fix away. */
function rebuild(checkout: string, { commit, runner, tests }: RealFix, source: string[], folder: string): string {
  const copy = (from: string, files: string[]): void => {
    for (const file of files) fs.rmSync(path.join(folder, file), { force: true });
    const present = git(checkout, "ls-tree", "-r", "--name-only", from, "--", ...files)
      .split("\n")
      .filter(Boolean);
    git(checkout, "archive", `--output=${folder}.tar`, from, "--", ...(files.length > 0 ? present : []));
    run(folder, ["tar", "-xf", `${folder}.tar`]);
    fs.rmSync(`${folder}.tar`);
  };
  copy(commit, []);
  git(folder, "init", "--quiet");
  fs.appendFileSync(path.join(folder, ".git/info/exclude"), `${INSTALLED.join("\n")}\n`);
  for (const name of INSTALLED.filter((name) => lstat(path.join(checkout, name))))
    fs.symlinkSync(path.join(checkout, name), path.join(folder, name));
  const generated = git(checkout, "ls-files", "--others", ...INSTALLED.map((name) => `--exclude=${name}`)).split("\n");
  for (const file of generated.filter(Boolean)) fs.cpSync(path.join(checkout, file), path.join(folder, file));
  // An ignored file would not reach trial code.
  fs.rmSync(path.join(folder, ".gitignore"), { force: true });
  if (runner === "go" && !lstat(path.join(folder, "go.mod")))
    fs.writeFileSync(path.join(folder, "go.mod"), "module old");
  const config = { suites: { unit: SUITES[runner](tests) }, contract: { frozen: ["test/**", "tests/**", ...tests] } };
  fs.writeFileSync(path.join(folder, CONFIG_FILE), JSON.stringify(config));
  git(folder, "add", "--all");
  const fixed = git(folder, "write-tree").trim();
  copy(`${commit}^`, source);
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--message=The bug, under its test");
  return fixed;
}

/** The innermost function around each changed place, as the numbered lines that the message would have to hold. */
function changedFunctions(checkout: string, commit: string, file: string): string[][] {
  const hunks = [...git(checkout, "diff", "-U0", `${commit}^`, commit, "--", file).matchAll(/^@@ -(\d+)(?:,(\d+))?/gm)];
  if (hunks.every(([, start]) => start === "0")) return [];
  const text = git(checkout, "show", `${commit}^:${file}`);
  const [functions, lines] = [functionsIn(file, text), text.split(/\r?\n/).map((line, at) => `\n${at + 1}\t${line}`)];
  return hunks.flatMap(([, start, count = "1"]) =>
    Array.from({ length: Math.max(1, Number(count)) }, (_, step) => Number(start) + step).flatMap((line) => {
      const found = functions.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
      return found ? [lines.slice(found.startLine - 1, found.endLine)] : [];
    }),
  );
}

async function measure(checkout: string, fix: RealFix, folder: string): Promise<{ outcome: string; tokens?: number }> {
  const changed = git(checkout, "diff", "--name-only", "--no-renames", `${fix.commit}^`, fix.commit).split("\n");
  const source = changed.filter((file) => languageOf(file) && !TEST_PATH.test(file));
  const fixed = rebuild(checkout, fix, source, folder);
  const found = await fixTaskOf(folder);
  // On today's tools, an old commit has failures that the fix has nothing to do with.
  const after = testsOf((await replay(found.context, fixed, found.context.contract.suites)).runs);
  const mended = found.targets.filter((test) => unmet([test], after).length === 0);
  const [issue] = clusterFailures(mended, found.context.contract);
  if (!issue) return { outcome: `not reproduced (${found.runs[0]?.doubt?.message ?? "no test is mended"})` };
  const task = {
    ...found,
    targets: issue.tests,
    hints: [],
    issue: { id: "", title: "" },
    emit() {},
  } as unknown as FixTask;
  const message = `${await openingMessage(task, (await evidenceFinder()(task)).text)}\n\n${pinsText(task)}`;
  if (IS_VERBOSE) console.log(message);
  const wanted = source.flatMap((file) => changedFunctions(checkout, fix.commit, file));
  const isHeld = wanted.some((lines) => lines.every((line) => message.includes(line.slice(0, 200))));
  const outcome = isHeld ? "held" : wanted.length > 0 ? "missed" : "missed, as no old function was changed";
  return { outcome, tokens: Math.round(message.length / CHARACTERS_PER_TOKEN) };
}

const [list = "", ...checkouts] = process.argv.slice(2).map((file) => path.resolve(file));
const results: Awaited<ReturnType<typeof measure>>[] = [];
for (const line of fs.readFileSync(list, "utf8").trim().split("\n")) {
  const fix = JSON.parse(line) as RealFix;
  const checkout = checkouts.find((folder) => path.basename(folder) === path.basename(fix.repo));
  if (!checkout) continue;
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "real-fixes-")));
  const result = await measure(checkout, fix, folder).finally(() => fs.rmSync(folder, { recursive: true }));
  results.push(result);
  console.log(`${fix.repo} ${fix.commit.slice(0, 8)}: ${result.outcome}, ${result.tokens ?? 0} tokens`);
}
const sizes = results.flatMap(({ tokens }) => tokens ?? []).sort((one, other) => one - other);
const [held, median = 0] = [results.filter(({ outcome }) => outcome === "held").length, sizes[sizes.length >> 1]];
console.log(`held in ${held} of ${results.length} commits; median ${median} tokens, most ${sizes.at(-1)}`);
process.exitCode = held > 0 && held >= 0.8 * results.length && median <= 6000 ? 0 : 1;
