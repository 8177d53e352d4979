import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const CLI = path.join(ROOT, "dist/fairgreen.js");

const CODE_CACHE = path.join(ROOT, "node_modules/.cache/fairgreen-code");

/** For tables whose rows make and remove many small folders. On a disk that is a third of their time. */
export const IN_MEMORY = fs.existsSync("/dev/shm") ? "/dev/shm" : os.tmpdir();

/** A folder that is removed when the test ends. */
export function scratchFolder(parent = os.tmpdir()) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(parent, "fairgreen-test-")));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file, { recursive: true });
    else fs.writeFileSync(file, content);
  }
}

/** Where the room gets a copy of `node_modules`, that holds a link to each package, or the copy would take long. */
export function lendPackages(root, { isCopied, from = path.join(ROOT, "node_modules") }) {
  const folder = path.join(root, "node_modules");
  if (!isCopied) return fs.symlinkSync(from, folder);
  fs.mkdirSync(folder);
  for (const name of fs.readdirSync(from)) fs.symlinkSync(path.join(from, name), path.join(folder, name));
}

/**
 * A real git repository with these files committed, and the built CLI to drive it.
 * `runners: true` lends it this package's Vitest, Jest and tape. `env` is added to a bare environment.
 */
export function makeProject(
  files,
  { runners = false, env = {}, commit = true, name = "project", command = [process.execPath, CLI] } = {},
) {
  const scratch = scratchFolder();
  const [root, home, tmp] = [name, "home", "tmp"].map((folder) => path.join(scratch, folder));
  for (const folder of [root, home, tmp]) fs.mkdirSync(folder);
  writeFiles(home, { ".gitconfig": "[user]\nname = Tester\nemail = tester@example.invalid\n" });
  // Shared, or each test would compile Fairgreen anew.
  for (const folder of [CODE_CACHE, path.join(home, ".cache")]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(CODE_CACHE, path.join(home, ".cache/fairgreen-code"));
  const bare = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, LANG: "C.UTF-8" };
  const baseEnv = { ...bare, FAIRGREEN_ALLOW_UNSANDBOXED: "1", ...env };

  const project = {
    root,
    scratch,
    env: baseEnv,
    write: (changes) => writeFiles(root, changes),
    read: (file) => fs.readFileSync(path.join(root, file), "utf8"),
    exists: (file) => fs.existsSync(path.join(root, file)),
    replace(file, from, to) {
      if (!project.read(file).includes(from)) throw new Error(`${file} does not hold ${from}`);
      project.write({ [file]: project.read(file).replace(from, () => to) });
    },
    git: (...args) => execFileSync("git", args, { cwd: root, env: baseEnv, encoding: "utf8", stdio: "pipe" }),
    commit() {
      project.git("add", "-A");
      project.git("commit", "-qm", "Snapshot", "--allow-empty");
    },
    /** Starts the CLI. `done` gives the exit code and both streams. */
    start(args, { cwd = ".", env: extra = {}, input = "", wrapper = [] } = {}) {
      const [program, ...words] = [...wrapper, ...command, ...args];
      const child = spawn(program, words, {
        cwd: path.resolve(root, cwd),
        env: { ...baseEnv, ...extra },
      });
      const streams = { stdout: "", stderr: "" };
      for (const key of Object.keys(streams))
        child[key].setEncoding("utf8").on("data", (text) => (streams[key] += text));
      child.stdin.on("error", () => {}).end(input);
      return { child, done: new Promise((resolve) => child.on("close", (exit) => resolve({ exit, ...streams }))) };
    },
    /** Runs the CLI as a person would. */
    text: (...args) => project.start(args).done,
    /** Runs the CLI with --json; the exit code comes back as `exit`. */
    async json(...args) {
      const { exit, stdout, stderr } = await project.text(...args, "--json");
      if (!stdout) throw new Error(`fairgreen ${args.join(" ")} printed no JSON:\n${stderr}`);
      return { ...JSON.parse(stdout), exit };
    },
  };

  project.write({ ".gitignore": "node_modules\n__pycache__/\n", ...files });
  if (runners) lendPackages(root, { isCopied: env.FAIRGREEN_ISOLATION === "copy" });
  project.git("init", "-q", "-b", "main");
  if (commit) project.commit();
  return project;
}
