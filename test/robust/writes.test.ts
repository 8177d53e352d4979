import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { notices } from "../../src/base/notices.ts";
import { deliver } from "../../src/repo/deliver.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { snapshotWorkingTree } from "../../src/repo/snapshot.ts";
import { withText } from "../../src/repo/trees.ts";
import { writeAsAsked } from "../../src/repo/write-files.ts";
import { need } from "../support/programs.ts";
import { CLI, makeProject, ROOT } from "../support/project.ts";
import { SHELL_SUITE } from "./shop.ts";

const KILLED = 128 + 9;
const IN_NAMESPACE = ["--dev-bind", "/", "/", "--proc", "/proc", "--unshare-pid"];

/** Every entry below a folder, with its kind, permissions, owner and content. */
function survey(folder) {
  const describe = (name) => {
    const file = path.join(folder, name);
    const stats = fs.lstatSync(file);
    const content = stats.isFile() ? fs.readFileSync(file, "utf8") : stats.isDirectory() || fs.readlinkSync(file);
    return [name, `${stats.mode.toString(8)} ${stats.uid} ${content}`];
  };
  return Object.fromEntries(fs.readdirSync(folder, { recursive: true }).map(describe));
}

function heard() {
  const lines = [];
  const listener = (line) => lines.push(line);
  notices.on("notice", listener);
  onTestFinished(() => notices.off("notice", listener));
  return lines;
}

/** Returns a function that makes writes until a moment, and tells whether it was killed. */
function cutter(context, project, mounts = []) {
  need(context, "bubblewrap");
  const outfile = path.join(project.scratch, "cut-write.cjs");
  const entryPoints = [path.join(import.meta.dirname, "cut-write.ts")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", external: ["@photostructure/sqlite"] });
  const env = { ...project.env, NODE_PATH: path.join(ROOT, "node_modules") };
  return (moment, writes) => {
    const command = [process.execPath, outfile, `${moment}`, ...(writes ? [JSON.stringify(writes)] : [])];
    const { status, stderr } = spawnSync("bwrap", [...IN_NAMESPACE, ...mounts, ...command], { cwd: project.root, env });
    expect([0, KILLED], `${stderr}`).toContain(status);
    return status === KILLED;
  };
}

const MIXED = [
  { path: "src/private.txt", text: "new" },
  { path: "src/gone.txt", text: null },
  { path: "src/link", text: "private.txt", isLink: true },
  { path: "src/made/deep/run.sh", text: "new", mode: 0o755 },
];

function layMixed(project) {
  const src = path.join(project.root, "src");
  fs.rmSync(src, { recursive: true, force: true });
  project.write({ "src/private.txt": "old", "src/gone.txt": "old" });
  fs.chmodSync(path.join(src, "private.txt"), 0o640);
  fs.symlinkSync("gone.txt", path.join(src, "link"));
  return src;
}

test.for(["one mount", "another mount"])(
  "after a kill at any step the files are all old or all new, on %s",
  async (where, context) => {
    const project = makeProject({});
    const src = layMixed(project);
    const cut = cutter(context, project, where === "one mount" ? [] : ["--bind", src, src]);
    const old = survey(src);
    expect(cut("never", MIXED)).toBe(false);
    const whole = survey(src);
    expect(whole).toMatchObject({ "private.txt": old["private.txt"].replace("old", "new") });
    expect(Object.keys(whole).sort()).toEqual(["link", "made", "made/deep", "made/deep/run.sh", "private.txt"]);

    const outcomes = new Set();
    for (let step = 1; layMixed(project) && cut(step, MIXED); step++) {
      await openRepo(project.root);
      const found = survey(src);
      expect([old, whole], `step ${step}`).toContainEqual(found);
      expect(project.exists(".git/fairgreen/writing/main")).toBe(false);
      outcomes.add("gone.txt" in found);
    }
    expect(outcomes.size).toBe(2);
  },
);

test("an undo that is killed at any step is ended by the next command", async (context) => {
  const project = makeProject({});
  const cut = cutter(context, project);
  const writes = [...MIXED, { path: "src/last.txt", text: "new" }];
  for (let step = 1, wasKilled = true; wasKilled; step++) {
    const src = layMixed(project);
    project.write({ "src/last.txt": "mine" });
    const old = survey(src);
    project.write({ "src/last.txt": "old" });
    expect(cut("src/made/deep/run.sh", writes)).toBe(true);
    project.write({ "src/last.txt": "mine" });
    wasKilled = cut(step);
    await openRepo(project.root);
    expect(survey(src), `step ${step}`).toEqual(old);
  }
});

const THREE = ["a", "b", "c"];
const all = (text) => Object.fromEntries(THREE.map((name) => [name, text]));
const textsOf = (project) => THREE.map((name) => (project.exists(name) ? project.read(name) : "none")).join(" ");

test.for([
  ["does nothing", () => {}, "new new new", "finished"],
  ["edits a file that was written", (project) => project.write({ a: "mine" }), "mine new new", "finished"],
  ["edits one that was not reached", (project) => project.write({ c: "mine" }), "old old mine", "undone"],
  ["edits one of each", (project) => project.write({ a: "mine", c: "mine" }), "mine old mine", "undone"],
  ["removes one that was not reached", (project) => project.write({ c: null }), "old old none", "undone"],
  ["sets one back", (project) => project.git("checkout", "a"), "old old old", "undone"],
  ["sets all back", (project) => project.git("checkout", "."), "old old old", "undone"],
  ["goes to another branch", (project) => project.git("switch", "-c", "other"), "old old old", "undone"],
  ["collects garbage", (project) => project.git("gc", "--prune=now"), "new new new", "finished"],
])("after a kill between two files, the person %s", async ([, act, expected, outcome], context) => {
  const project = makeProject(all("old"));
  const writes = THREE.map((name) => ({ path: name, text: "new" }));
  expect(cutter(context, project)("b", writes)).toBe(true);
  act(project);
  const before = THREE.map((name) => project.exists(name) && project.read(name));
  const lines = heard();
  await openRepo(project.root);
  await openRepo(project.root);

  expect(textsOf(project)).toBe(expected);
  expect(lines).toEqual([expect.stringContaining(`is now ${outcome}`)]);
  const folders = [...lines[0].matchAll(/kept in (\S+)\./g)].map(([, folder]) => folder);
  const copiesOf = (name) => folders.map((folder) => survey(folder)[name]?.split(" ").at(-1));
  THREE.forEach((name, index) => {
    if (before[index] && before[index] !== project.read(name)) expect(copiesOf(name)).toContain(before[index]);
  });
});

test.for([
  ["an edit", (project) => project.write({ c: "mine" }), "FILE_CHANGED", "old old mine"],
  ["a failing disk", () => fs.readFileSync("/"), "EISDIR", "old old old"],
])("%s in the middle of a write takes the write back", async ([, act, code, expected]) => {
  const project = makeProject(all("old"));
  const repo = await openRepo(project.root);
  const rename = fs.renameSync;
  let hasActed = false;
  const spy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (to === path.join(project.root, "b") && !hasActed) {
      hasActed = true;
      act(project);
    }
    rename(from, to);
  });
  onTestFinished(() => spy.mockRestore());
  const writes = THREE.map((name) => ({ path: name, bytes: Buffer.from("new") }));
  await expect(writeAsAsked(repo, writes)).rejects.toMatchObject({ code });
  expect(textsOf(project)).toBe(expected);
});

test("a delivery keeps permissions and the owner, and `init --force` keeps a link", async () => {
  const project = makeProject({ ...SHELL_SUITE, "run.sh": "old", "settings/gate.yaml": "", "fairgreen.yaml": "" });
  const script = path.join(project.root, "run.sh");
  if (process.getuid() === 0) fs.chownSync(script, 1234, 1234);
  fs.chmodSync(script, 0o744);
  const { mode, uid, gid } = fs.statSync(script);
  const repo = await openRepo(project.root);
  const { tree } = await snapshotWorkingTree(repo);
  await deliver(repo, tree, await withText(repo, tree, "run.sh", "new"));
  expect([project.read("run.sh"), fs.statSync(script)]).toMatchObject(["new", { mode, uid, gid }]);

  project.write({ "fairgreen.yaml": null, "package.json": '{"scripts":{"test":"node --test"}}', "a.test.js": "" });
  fs.symlinkSync("settings/gate.yaml", path.join(project.root, "fairgreen.yaml"));
  expect((await project.json("init", "--force")).exit).toBe(0);
  expect(fs.readlinkSync(path.join(project.root, "fairgreen.yaml"))).toBe("settings/gate.yaml");
  expect(project.read("settings/gate.yaml")).toContain("suites");
});

test.for([
  [{}, "new new new", "now finished"],
  [{ c: "mine" }, "old old mine", "now undone"],
])("half a delivery that the first release left is ended too, after the edits %j", async ([edits, expected, told]) => {
  const project = makeProject(all("old"));
  const repo = await openRepo(project.root);
  const from = (await snapshotWorkingTree(repo)).tree;
  project.write(all("new"));
  const to = (await snapshotWorkingTree(repo)).tree;
  const note = JSON.stringify({ version: 1, from, to });
  project.write({ b: "old", c: "old", ...edits, ".git/fairgreen/worktrees/main/delivery.json": note });
  const lines = heard();
  await openRepo(project.root);
  await openRepo(project.root);
  expect([textsOf(project), lines]).toEqual([expected, [expect.stringContaining(told)]]);
});

test("any command finishes what a killed one began, and says so", async (context) => {
  need(context, "bubblewrap");
  const command = ["bwrap", ...IN_NAMESPACE, process.execPath, CLI];
  const project = makeProject({ ...SHELL_SUITE, "a.txt": "a\n", "b é.txt": "b\n" }, { command });
  project.write({ "a.txt": "edited\n", "b é.txt": "edited\n" });
  const env = { NODE_OPTIONS: `--require "${ROOT}/test/heal/kill-at.cjs"`, KILL_AT: "after a.txt" };
  expect((await project.start(["undo", "*.txt"], { env }).done).exit).toBe(KILLED);
  expect(project.read("b é.txt")).toBe("edited\n");

  expect((await project.text("runs")).stderr).toContain("That change is now finished.");
  expect(project.git("status", "--porcelain")).toBe("");
  expect((await project.text("run")).stderr).not.toContain("cut off");
  expect(project.git("for-each-ref", "refs/fairgreen+held+in-use+*")).toBe("");
  expect(fs.readdirSync(path.join(project.root, ".git/fairgreen/tmp"))).toEqual([]);
});
