import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { nodeTests } from "../support/median.ts";
import { CLI, makeProject } from "../support/project.ts";

/** Past 600 MB of memory, or a minute of processor time, the system ends the command. */
export const CAPPED = {
  command: ["sh", "-c", 'ulimit -d 600000; ulimit -t 60; exec "$@"', "sh", process.execPath, CLI],
};

export const SOURCE = "src/âge légal.js";
export const TEST = "test/âge légal.test.js";
export const BUGGY = "// é\nexport const isAdult = (age) => age > 18;\n";
export const FIXED = BUGGY.replace("> 18", ">= 18");

/** One test is red, and the rules fixer has one correction for it. */
export const SHOP = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  [SOURCE]: BUGGY,
  [TEST]: nodeTests(`import { isAdult } from "../${SOURCE}";`, {
    adult: "assert.equal(isAdult(18), true)",
    others: "assert.deepEqual([17, 40].map(isAdult), [false, true])",
  }),
};

/** A suite that costs next to nothing: it is green while `answer` holds 42. */
export const SHELL_SUITE = {
  "fairgreen.yaml": "suites: { unit: { runner: tap, command: sh test/answer.sh } }\n",
  "test/answer.sh":
    'echo 1..1; if grep -q 42 answer; then echo "ok 1 answer"; else echo "not ok 1 answer"; exit 1; fi\n',
  answer: "42\n",
};

export const WITHOUT_SANDBOX = { FAIRGREEN_ISOLATION: "copy" };

/** Runs a command with --json, and expects its exit code. A miss shows all that it printed. */
export async function expectExit(project, exit, args, options) {
  const result = await project.start([...args, "--json"], options).done;
  expect(result.exit, `${args.join(" ")}\n${result.stdout}${result.stderr}`).toBe(exit);
  return { ...JSON.parse(result.stdout), stderr: result.stderr };
}

/** All of the person's that a command must leave alone: each file's bytes and mode, the index, the stash and the branches. */
export function belongings(project) {
  const names = fs.readdirSync(project.root, { recursive: true }).filter((name) => !/^\.git(\/|$)/.test(name));
  const describe = (file) => {
    const stats = fs.lstatSync(file);
    return `${stats.mode} ${stats.isFile() ? fs.readFileSync(file, "utf8") : ""}`;
  };
  return {
    ...Object.fromEntries(names.map((name) => [name, describe(path.join(project.root, name))])),
    index: fs.readFileSync(path.join(project.root, ".git/index"), "base64"),
    refs: project.git("for-each-ref", "refs/heads", "refs/stash") + project.git("stash", "list"),
  };
}

export const PATIENTLY = { timeout: 60_000, interval: 200 };

/** With something staged, something stashed, an edit and a new file. */
export function projectAtWork(files, options) {
  const project = makeProject({ ...files, "notes.txt": "committed\n" }, options);
  project.write({ "notes.txt": "stashed\n" });
  project.git("stash");
  project.write({ "notes.txt": "staged\n" });
  project.git("add", "notes.txt");
  project.write({ "notes.txt": "edited\n", "new.txt": "untracked\n" });
  return project;
}

export const processesNaming = (text) =>
  execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(text));
