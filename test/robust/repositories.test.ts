import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudeIn, linkPrograms } from "../hooks/agent.ts";
import { need } from "../support/programs.ts";
import { CLI, makeProject, writeFiles } from "../support/project.ts";
import { BUGGY, expectExit, FIXED, SHELL_SUITE, SHOP, SOURCE, TEST, WITHOUT_SANDBOX } from "./shop.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const FIX = ["fix", "--fixer", "rules"];

function addSubmodule(project, folder, files) {
  const library = makeProject(files);
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, folder);
}

/** The hooks deny a visible edit of a frozen file, put back a hidden one, and then let the turn end. */
async function expectGuarded(project, frozen) {
  const bin = path.join(project.scratch, "bin");
  linkPrograms(bin);
  const claude = claudeIn({ ...project, env: { ...project.env, PATH: `${bin}:${project.env.PATH}` } });
  const original = project.read(frozen);
  await claude.prompt();
  expect((await claude.shell(`rm "${frozen}"`)).decision).toBe("deny");
  expect((await claude.script(`echo 'exit(0)' > "${frozen}"`)).told).toContain(frozen);
  await claude.shell(`fairgreen undo "${frozen}"`);
  expect(project.read(frozen)).toBe(original);
  expect((await claude.stop()).decision).toBeUndefined();
}

test("accents, spaces, CRLF, links and a submodule, from a subfolder of a shallow clone's linked worktree", async () => {
  const origin = makeProject({ ...SHOP, [TEST]: `import "../lib é/lib/index.js";\n${SHOP[TEST]}` });
  addSubmodule(origin, "vendor/lib", { "index.js": "" });
  fs.symlinkSync("vendor", path.join(origin.root, "lib é"));
  origin.commit();
  origin.git("clone", "-q", "--depth=1", "-c", "core.autocrlf=true", `file://${origin.root}`, "../le clone");
  const root = path.join(origin.scratch, "mon projet (é) #2 l'été");
  origin.git("-C", "../le clone", "worktree", "add", "-q", "-b", "work", root);
  const git = (...args) => origin.git("-C", root, "-c", "protocol.file.allow=always", ...args);
  const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
  const env = { TMPDIR: path.join(origin.scratch, "tmp é") };
  fs.mkdirSync(env.TMPDIR);
  const step = (exit, args, more) => expectExit(origin, exit, args, { cwd: `${root}/src`, env: { ...env, ...more } });

  await step(0, ["init"]);
  expect((await step(1, ["run"])).stderr).toContain("The submodule vendor/lib is not checked out");
  git("submodule", "update", "-q", "--init");
  // A shell keeps the path by which the person came.
  fs.symlinkSync(root, path.join(origin.scratch, "shortcut"));
  await step(0, ["freeze", path.join(origin.scratch, "shortcut", TEST)]);
  await step(0, FIX);
  expect(read(SOURCE)).toBe(crlf(FIXED));

  writeFiles(root, { [SOURCE]: BUGGY });
  expect((await step(0, FIX, WITHOUT_SANDBOX)).issues[0].patch).not.toContain("vendor");
  expect(read(SOURCE)).toBe(FIXED);
  await step(0, ["unfreeze"]);
  git("add", "-A");
  git("commit", "-qm", "Fix");
  await step(0, ["run", "--base", "origin/main"]);

  const original = read(TEST);
  writeFiles(root, { [TEST]: original.replace("isAdult(18), true", "1, 1") });
  expect((await step(3, ["run"])).findings[0].path).toBe(TEST);
  await step(0, ["undo", `../${TEST}`]);
  expect(read(TEST)).toBe(original);

  writeFiles(root, { "src/résultat 1.xml": '<testsuite><testcase name="é"/></testsuite>' });
  expect((await step(0, ["import", "résultat 1.xml"])).tests.passed).toBe(1);

  writeFiles(root, { [SOURCE]: crlf(FIXED.replace("18", "21")) });
  git("commit", "-qam", "Raise the age");
  const [cluster] = (await step(1, ["run"])).clusters;
  await step(0, ["triage", cluster.id, "maintenance"]);
  const healed = original.replace("isAdult(18)", "isAdult(21)");
  writeFiles(root, { [TEST]: healed });
  // As an editor on Windows saves it.
  writeFiles(origin.scratch, { "mon patch.diff": `\ufeff\r\n${crlf(git("diff"))}\r\n` });
  writeFiles(root, { [TEST]: original });
  const campaign = await step(0, ["heal", "start", cluster.id, "--patch", "../../mon patch.diff"]);
  await step(0, ["heal", "approve", campaign.id, "--reason", "The law changed"]);
  expect(read(TEST)).toBe(healed);

  await step(0, ["hooks", "install", "claude"]);
  await expectGuarded({ ...origin, root, read, env: { ...origin.env, ...env } }, TEST);
});

test("before the first commit, without bubblewrap, with a config that is a link and a huge file lying around", async () => {
  const { "fairgreen.yaml": config, ...files } = SHELL_SUITE;
  const project = makeProject({ ...files, "tools/fairgreen.yaml": config, "dump.sql": "" }, { commit: false });
  fs.truncateSync(path.join(project.root, "dump.sql"), 2 ** 32);
  fs.symlinkSync("tools/fairgreen.yaml", path.join(project.root, "fairgreen.yaml"));
  fs.symlinkSync("nowhere", path.join(project.root, "dangling"));
  fs.symlinkSync("../home", path.join(project.root, "shared"));
  await expectExit(project, 0, ["hooks", "install", "claude"]);
  await expectGuarded(project, "test/answer.sh");
  await expectExit(project, 0, ["freeze"]);
  project.write({ answer: "42, still\n" });
  const withoutBubblewrap = path.join(project.scratch, "few-programs");
  fs.mkdirSync(withoutBubblewrap);
  execFileSync("sh", ["-c", 'for name in git sh grep; do ln -s "$(command -v $name)" .; done'], {
    cwd: withoutBubblewrap,
  });
  const { stderr, isolation } = await expectExit(project, 0, ["run"], { env: { PATH: withoutBubblewrap } });
  expect([isolation, stderr]).toEqual(["copy", expect.stringContaining("install bubblewrap")]);
  expect(project.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain(String(2 ** 32));

  project.write({ "tools/fairgreen.yaml": config.replace("sh test/answer.sh", "echo ok") });
  expect((await expectExit(project, 3, ["run"])).findings[0].path).toBe("tools/fairgreen.yaml");
  fs.rmSync(path.join(project.root, "fairgreen.yaml"));
  fs.symlinkSync("../elsewhere.yaml", path.join(project.root, "fairgreen.yaml"));
  expect((await expectExit(project, 2, ["run"])).error.code).toBe("CONFIG_OUTSIDE");
});

test("a merge in progress: conflicts are named, and the other side's tests are no breach", async () => {
  const project = makeProject(SHELL_SUITE);
  const script = project.read("test/answer.sh").replace("42", "43");
  project.git("checkout", "-qb", "other");
  project.write({ "test/answer.sh": script, answer: "43\n" });
  project.commit();
  project.git("checkout", "-q", "main");
  project.write({ answer: "42!\n" });
  project.commit();
  expect(() => project.git("merge", "other")).toThrow();
  const unmerged = project.git("ls-files", "--unmerged");

  for (const command of ["run", "fix", "freeze"]) {
    const { error } = await expectExit(project, 2, [command]);
    expect(error).toEqual({ code: "MERGE_UNRESOLVED", message: expect.stringContaining("markers in answer") });
  }
  project.write({ answer: "43!\n" });
  await expectExit(project, 0, ["run"]);
  project.write({ "test/answer.sh": script.replace("43", "4") });
  await expectExit(project, 3, ["run"]);
  expect(project.git("ls-files", "--unmerged")).toBe(unmerged);
});

test("a user who is not root and has no account, among files of other users", async (context) => {
  if (process.getuid() !== 0) context.skip("only root can become another user");
  need(context, "setpriv", ["setpriv", "--version"]);
  const user = 54321;
  const command = ["setpriv", `--reuid=${user}`, `--regid=${user}`, "--clear-groups", process.execPath, CLI];
  need(context, "a checkout that other users can read", [...command, "--version"]);
  const project = makeProject({ ...SHELL_SUITE, ".gitignore": "db/\n.env\n" }, { command });
  project.env.HOME = "/";
  fs.chmodSync(project.scratch, 0o755);
  expect((await expectExit(project, 2, ["run"])).error.message).toContain("dubious ownership");

  execFileSync("chown", ["-R", `${user}:${user}`, project.scratch]);
  project.write({ "db/data": "", ".env": "" });
  for (const name of ["db", ".env"]) fs.chmodSync(path.join(project.root, name), 0o700);
  await expectExit(project, 0, ["freeze"]);
  project.write({ answer: "41\n" });
  await expectExit(project, 1, ["run"]);
  await expectExit(project, 0, ["undo", "answer"]);
  await expectExit(project, 0, ["run"]);
});

test("root, as in a container, leaves a file to its owner", async (context) => {
  if (process.getuid() !== 0) context.skip("only root can give a file away");
  const project = makeProject(SHELL_SUITE);
  const file = path.join(project.root, "test/answer.sh");
  project.write({ "test/answer.sh": "" });
  fs.chownSync(file, 54321, 54321);
  fs.chmodSync(file, 0o640);
  await expectExit(project, 0, ["undo", "test"]);
  expect(fs.statSync(file)).toMatchObject({ uid: 54321, mode: 0o100640, size: SHELL_SUITE["test/answer.sh"].length });
});

test("a folder that is gone, and a git that is too old, are named", async () => {
  const project = makeProject(
    { "gone/a": "" },
    { command: ["sh", "-c", 'rm -rf ../gone; exec "$@"', "sh", process.execPath, CLI] },
  );
  expect((await expectExit(project, 2, ["run"], { cwd: "gone" })).error.code).toBe("FOLDER_GONE");
  // Before 2.31, rev-parse prints the option that it does not know.
  fs.writeFileSync(
    path.join(project.root, "git"),
    "#!/bin/sh\necho --path-format=absolute; pwd; echo .git; echo .git",
    { mode: 0o755 },
  );
  const env = { PATH: `${project.root}:${project.env.PATH}` };
  expect((await expectExit(project, 2, ["run"], { env })).error.code).toBe("GIT_TOO_OLD");
});

test("outside a working tree, each command says so", async () => {
  const project = makeProject({});
  for (const [cwd, ...args] of [
    ["..", "run", "--base", "main"],
    ["..", "hooks", "install", "claude"],
    [".git", "run"],
  ]) {
    const { error } = await expectExit(project, 2, args, {
      cwd,
      env: { GIT_CEILING_DIRECTORIES: path.dirname(project.scratch) },
    });
    expect(error.code).toBe("NOT_A_REPOSITORY");
  }
});

test("a new file whose name is not UTF-8 is judged with the rest", async () => {
  const suites = { unit: { runner: "command", command: "! grep -r broken data" } };
  const project = makeProject({ "fairgreen.yaml": JSON.stringify({ suites }), "data/a.txt": "" });
  fs.writeFileSync(Buffer.concat([Buffer.from(`${project.root}/data/`), Buffer.from("café.txt", "latin1")]), "broken");
  await expectExit(project, 1, ["run"]);
});
