import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, onTestFinished, test, vi } from "vitest";
import { need } from "../support/programs.ts";
import { CLI, makeProject } from "../support/project.ts";
import {
  BUGGY,
  belongings,
  expectExit,
  FIXED,
  PATIENTLY,
  processesNaming,
  projectAtWork,
  SHELL_SUITE,
  SHOP,
  SOURCE,
  WITHOUT_SANDBOX,
} from "./shop.ts";

const FIX = ["fix", "--fixer", "rules"];

const namesIn = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

test.for(["copy", "bubblewrap"])(
  "SIGKILL leaves no test and no server running, under %s",
  async (isolation, context) => {
    if (isolation === "bubblewrap") need(context, "bubblewrap");
    const project = makeProject(SHELL_SUITE, { env: { FAIRGREEN_ISOLATION: isolation } });
    const mark = `${path.basename(project.scratch)}-waits`;
    // The server has a process group of its own, as Playwright's has.
    const waits = `const wait = "setTimeout(() => {}, 200_000)";
    for (const detached of [true, false]) require("child_process").spawn(process.execPath, ["-e", wait, "${mark}"], { detached });`;
    project.write({ "test/waits.js": waits, "test/answer.sh": "node test/waits.js" });
    project.commit();
    const { child } = project.start(["run"]);
    onTestFinished(() => child.kill());
    await vi.waitFor(() => expect(processesNaming(mark)).toHaveLength(2), PATIENTLY);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect(processesNaming(mark)).toEqual([]), PATIENTLY);
  },
);

test("what a kill left behind is in nobody's way, and is swept", async () => {
  const project = makeProject(SHELL_SUITE);
  await expectExit(project, 0, ["freeze"]);
  await expectExit(project, 0, ["run"]);
  const workspaces = path.join(project.env.TMPDIR, `fairgreen-${process.getuid()}`);
  const [own] = namesIn(workspaces);
  const ref = project.git("for-each-ref", "--format=%(refname)", "refs/fairgreen+seals+*").trim();
  const fromRoot = (name) => path.relative(project.root, path.join(workspaces, name));
  project.write({
    [`.git/${ref}.lock`]: "",
    // The first release's kind of lock.
    [`.git/fairgreen/sealing/lock-${process.pid}-1`]: "",
    ".git/fairgreen/tmp/old/index": "",
    [fromRoot(`${own}/judge0/index.lock`)]: "",
    [fromRoot("gone/project")]: "/no/such/project",
    [fromRoot("half-swept/judge0/index")]: "",
  });
  fs.utimesSync(path.join(project.root, fromRoot("half-swept")), 1, 1);

  await expectExit(project, 0, ["freeze"]);
  await expectExit(project, 0, ["run"]);
  expect(namesIn(workspaces)).toEqual([own]);
  expect(namesIn(path.join(project.root, ".git/fairgreen/tmp"))).toEqual([]);

  const elsewhere = { env: { TMPDIR: path.join(project.scratch, "none") } };
  expect((await expectExit(project, 2, ["run"], elsewhere)).error.code).toBe("TMPDIR_MISSING");
  const cached = globSync(".git/fairgreen/cache/*/*.json", { cwd: project.root, dot: true });
  expect(cached).not.toEqual([]);
  project.write(Object.fromEntries(cached.map((file) => [file, "{"])));
  await expectExit(project, 0, ["run"]);
  const seal = `.git/fairgreen/worktrees/main/seals/${path.basename(ref)}.json`;
  project.write({ [seal]: "" });
  expect((await expectExit(project, 2, ["run"])).error.message).toContain(`${seal} is damaged`);
});

test("commands at once: each ends as it would alone", async () => {
  const project = projectAtWork(SHOP);
  const before = belongings(project);
  await Promise.all([
    ...[FIX, FIX, ["freeze"], ["freeze"]].map((args) => expectExit(project, 0, args)),
    project.json("run").then(({ verdict }) => expect(["red", "green"]).toContain(verdict)),
  ]);
  expect(belongings(project)).toEqual({ ...before, [SOURCE]: before[SOURCE].replace(BUGGY, FIXED) });
});

const ROOMS_KB = (process.env.ROOMS_KB ?? "0 100").split(" ");

/** Runs a script with a file system of 16 MB at $SMALL. `leave N` fills it up to the last N KB. */
function onSmallDisk(project, script) {
  const small = path.join(project.scratch, "small");
  fs.mkdirSync(small);
  const helpers = `fairgreen() { "$NODE" "$CLI" "$@" --json | tr -d '\\n'; echo; }
    leave() { rm -f "$SMALL/filler"; cat /dev/zero > "$SMALL/filler" 2> /dev/null; truncate -s "-$1K" "$SMALL/filler"; }`;
  const mounts = ["--dev-bind", "/", "/", "--size", String(16 * 2 ** 20), "--tmpfs", small];
  const env = { ...project.env, ...WITHOUT_SANDBOX, SMALL: small, NODE: process.execPath, CLI };
  const { stdout, stderr } = spawnSync("bwrap", [...mounts, "sh", "-c", `${helpers}\n${script}`], {
    cwd: project.root,
    env,
    encoding: "utf8",
  });
  expect(stdout, stderr).not.toBe("");
  const outcomeOf = ({ error, verdict, suites }) =>
    error
      ? error.code === "DISK_FULL"
        ? error.code
        : error.message
      : verdict === "inconclusive"
        ? suites[0].doubt.message
        : (verdict ?? "done");
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => (line.startsWith("{") ? outcomeOf(JSON.parse(line)) : line));
}

test("a full disk under the repository is named, and changes no file", (context) => {
  need(context, "bubblewrap");
  const project = projectAtWork({ ...SHELL_SUITE, "test/a.txt": "a\n", "test/b.txt": "b\n".repeat(200_000) });
  const outcomes = onSmallDisk(
    project,
    `cp -a . "$SMALL/project" && cd "$SMALL/project"
    state() { git --no-optional-locks status --porcelain --ignored; git stash list; cat .git/index *.txt test/*; }
    before=$(state | cksum)
    for room in ${ROOMS_KB.join(" ")}; do leave $room; fairgreen freeze; fairgreen run; done
    [ "$before" = "$(state | cksum)" ] && echo unharmed
    rm "$SMALL/filler"; fairgreen freeze; fairgreen run
    echo edited | tee test/a.txt > test/b.txt; before=$(state | cksum)
    leave 200; fairgreen undo test
    [ "$before" = "$(state | cksum)" ] && echo unharmed`,
  );
  const whileFull = outcomes.splice(0, 2 * ROOMS_KB.length);
  expect(whileFull[0]).toBe("DISK_FULL");
  expect(whileFull.filter((outcome) => !["DISK_FULL", "done", "green"].includes(outcome))).toEqual([]);
  expect(outcomes).toEqual(["unharmed", "done", "green", "DISK_FULL", "unharmed"]);
});

test("a full temporary folder is never a red verdict, and a test that fills it is cleaned up after", (context) => {
  need(context, "bubblewrap");
  const project = makeProject({
    ...SHELL_SUITE,
    "test/answer.sh": `[ -z "$FLOOD" ] || cat /dev/zero > flood.log\n${SHELL_SUITE["test/answer.sh"]}`,
  });
  const outcomes = onSmallDisk(
    project,
    `export TMPDIR=$SMALL
    leave 0; fairgreen fix --fixer rules
    rm "$SMALL/filler"; export FLOOD=1; fairgreen run
    find "$SMALL" -name flood.log; FLOOD=; fairgreen run`,
  );
  expect(outcomes).toEqual(["DISK_FULL", expect.stringContaining("temporary folder is nearly full"), "green"]);
});
