import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { medianProject } from "../support/median.ts";
import { need } from "../support/programs.ts";
import { makeProject, ROOT, scratchFolder, writeFiles } from "../support/project.ts";
import { startServer } from "../support/server.ts";

const NO_COMPILER = { CC: "false", CXX: "false", MAKE: "false" };

/** The user's own npm settings apply, but not those that `npm test` adds for this package. */
function npm(cwd, ...args) {
  const outer = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cafile))/.test(name));
  const env = { ...Object.fromEntries(outer), ...NO_COMPILER, npm_config_prefer_offline: "true" };
  return promisify(execFile)("npm", [...args, "--no-audit", "--no-fund"], { cwd, env });
}

/** This package's source in a repository of its own. Packing rebuilds `dist`, which other tests are using. */
function copyOfSource() {
  const listing = execFileSync("git", ["ls-files", "-zco", "--exclude-standard"], { cwd: ROOT, encoding: "utf8" });
  const files = listing.split("\0").filter((file) => file && fs.existsSync(path.join(ROOT, file)));
  return makeProject(Object.fromEntries(files.map((file) => [file, fs.readFileSync(path.join(ROOT, file))])));
}

async function install(source, ...flags) {
  const folder = path.join(scratchFolder(), "my tools");
  writeFiles(folder, { "package.json": '{ "type": "module" }' });
  await npm(folder, "install", source, ...flags);
  return folder;
}

/** Plays a demo and serves the dashboard, with the installed command on this Node. */
async function tryOut(folder, node) {
  const PATH = `${path.dirname(node)}${path.delimiter}${process.env.PATH}`;
  const command = [path.join(folder, "node_modules/.bin/fairgreen")];
  const project = makeProject(medianProject(), { command, env: { PATH } });
  expect(await project.json("demo", "median")).toMatchObject({ ok: true, exit: 0 });
  const run = await project.json("run");
  const server = await startServer(project);
  expect(await server.admin.get("/runs")).toMatchObject({ runs: [{ id: run.id, verdict: "red" }] });
  const [, script] = /src="([^"]+)"/.exec(await (await fetch(server.url)).text());
  expect((await fetch(new URL(script, server.url))).headers.get("content-type")).toContain("javascript");
  await server.stop();
}

const PROGRAM = `
import { isRefusal, judge, openGate, type Verdict } from "fairgreen";

export async function check(cwd: string) {
  const gate = await openGate({ cwd });
  const { verdict, failures } = await judge({ cwd });
  // @ts-expect-error A verdict is one of five words.
  const wrong: Verdict = "fine";
  return {
    verdict,
    failed: failures.map(({ name }) => name),
    ofTest: gate.rule({ kind: "shell", command: "sed -i s/2.5/3/ median.test.js", cwd: "test" }),
    ofSource: gate.rule({ kind: "write", path: "src/median.js" }),
    refusal: await judge({ cwd, suite: "none" }).catch((error) => isRefusal(error) && error.code),
  };
}`;

test("the tarball works on Node 20, 22 and 24 with no install script, and so does its typed API", async (context) => {
  const others = ["node22", "node24"];
  for (const name of others) need(context, name, [name, "--version"]);
  const source = copyOfSource();
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(source.root, "node_modules"));
  // Older than the installed modules, so that they count as up to date.
  fs.utimesSync(path.join(source.root, "package-lock.json"), 0, 0);
  const [{ filename }] = JSON.parse((await npm(source.root, "pack", "--json")).stdout);
  const folder = await install(path.join(source.root, filename), "--ignore-scripts");
  for (const name of [process.execPath, ...others]) {
    await tryOut(folder, execFileSync(name, ["-p", "process.execPath"], { encoding: "utf8" }).trim());
  }

  writeFiles(folder, { "check.ts": PROGRAM });
  execFileSync(path.join(ROOT, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", "check.ts"], {
    cwd: folder,
  });
  const { root, env } = makeProject(medianProject());
  const script = 'console.log(JSON.stringify(await (await import("./check.js")).check(process.argv[1])))';
  const answer = execFileSync(process.execPath, ["--input-type=module", "-e", script, root], { cwd: folder, env });
  expect(JSON.parse(answer)).toMatchObject({
    verdict: "red",
    failed: ["even"],
    ofTest: { allowed: false, path: "test/median.test.js" },
    ofSource: { allowed: true },
    refusal: "SUITE_UNKNOWN",
  });
});

test("a git URL installs with no compiler", async () => {
  await tryOut(await install(`git+file://${copyOfSource().root}`), process.execPath);
}, 600_000);
