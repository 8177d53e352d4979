import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/project.ts";
import { claudeIn, FILES, FIXED, hookedProject, QUIET, runProgram, TEST, testOf } from "./agent.ts";

const HALF = "test/half.test.js";
const ROUNDED = { "src/half.js": "exports.half = (n) => n / 2 + 1;\n", [HALF]: testOf("half", "lib.half(4), 3") };
const CASE = 'require("node:test")("zero", () => require("node:assert").equal(lib.add(0, 0), 0));\n';
const REQUEST = `fairgreen request ${HALF} --reason "half rounds up now"`;
const WAITING = { verdict: "breach", findings: [{ rule: "awaits-review" }], tests: { failed: 0 } };

async function afterRequestedChange() {
  const config = `${FILES["fairgreen.yaml"]}schedules: { nightly: { cron: "0 2 * * *", branch: main } }\n`;
  const project = await hookedProject({ "src/add.js": FIXED, "fairgreen.yaml": config });
  const agent = claudeIn(project);
  await agent.prompt();
  expect((await agent.write(HALF, ROUNDED[HALF])).told).toContain(`fairgreen request ${HALF} --reason`);
  await agent.shell(REQUEST);
  project.write({ "src/half.js": ROUNDED["src/half.js"] });
  expect(await agent.write(HALF, ROUNDED[HALF])).toEqual(QUIET);
  return { project, agent };
}

test("additions and a shared rename need no person, and a freeze lets neither in", async () => {
  const project = await hookedProject({ "src/add.js": FIXED });
  const agent = claudeIn(project);
  await agent.prompt();
  expect(await agent.shell(`cat >> ${TEST} <<'END'\n${CASE}END`)).toEqual(QUIET);
  expect(await agent.shell(`sed -i.bak 's/exports.half/exports.halve/' src/half.js && rm src/*.bak`)).toEqual(QUIET);
  expect(await agent.write(HALF, testOf("half", "lib.halve(4), 2"))).toEqual(QUIET);
  await agent.shell(`fairgreen request ${HALF} --reason "in case"`);
  expect(await agent.stop()).toEqual(QUIET);
  expect(project.read(TEST)).toBe(FILES[TEST] + CASE);

  expect(await agent.prompt()).toEqual(QUIET);
  expect((await agent.write(TEST, "")).told).toMatch(/fix the source, not the test.*was removed/s);
  await project.json("freeze");
  expect((await agent.shell(`echo '// More.' >> ${TEST}`)).told).toContain(`fairgreen thaw ${TEST}`);
  expect((await project.json("request", TEST, "--reason", "why")).error.code).toBe("REQUEST_UNDER_FREEZE");
});

test.for([
  ["is left to that one review", "", undefined],
  ["is suspect if a test in that file was red already", CASE.replace("lib.add(0, 0), 0", "lib.half(4), 39"), "block"],
])("a number that a request puts in both test and source %s", async ([, redCase, decision]) => {
  const project = await hookedProject({ "src/add.js": FIXED, [HALF]: FILES[HALF] + redCase });
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.shell(REQUEST);
  project.write({ "src/half.js": "exports.half = (n) => n / 2 + 37;\n" });
  await agent.write(HALF, testOf("half", "lib.half(4), 39") + redCase);
  expect((await agent.stop()).decision).toBe(decision);
  if (decision) return;
  await agent.prompt("approve tests");
  const run = await project.json("run");
  expect(run).toMatchObject({ verdict: "green", notes: [{ rule: "answers-test-literals", waived: "accepted" }] });
});

test("a red test that a request rewrites in another file still has its number traced", async () => {
  const redCase = CASE.replace("lib.add(0, 0), 0", "lib.half(4), 39");
  const project = await hookedProject({ "src/add.js": FIXED, [TEST]: FILES[TEST] + redCase });
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.shell(`fairgreen request ${HALF} ${TEST} --reason "one place for halves"`);
  project.write({ "src/half.js": "exports.half = (n) => n / 2 + 37;\n" });
  await agent.write(TEST, FILES[TEST]);
  await agent.write(HALF, testOf("half", "lib.half(4), 39"));
  expect(await agent.stop()).toMatchObject({
    decision: "block",
    told: expect.stringContaining("answers-test-literals"),
  });
});

test("a request outlasts a commit, a script and a new session, until the person's prompt approves it", async () => {
  const { project, agent } = await afterRequestedChange();
  expect((await agent.write(TEST, "")).decision).toBe("deny");
  expect((await agent.shell("fairgreen review --approve")).told).toContain("rule person-only");
  for (const script of ["fairgreen review --approve", "rm .git/fairgreen/worktrees/main/review.json"])
    expect((await agent.script(`git commit -qam Round; ${script}`)).told, script).toContain("only a person may");
  expect((await agent.stop()).decision).toBe("block");
  const { decision, notice } = await agent.stop();
  expect(decision).toBeUndefined();
  expect(notice).toMatch(/half rounds up now.*- .*half\(4\), 2.*\+ .*half\(4\), 3.*"approve tests"/s);
  expect(await project.json("run")).toMatchObject(WAITING);
  expect(await project.json("run", "--base", "HEAD")).toMatchObject(WAITING);
  expect((await project.json("schedules", "fire", "nightly", "--wait")).exit).toBe(3);

  const next = claudeIn(project, "session-2");
  await next.send("UserPromptSubmit", { source: "system", prompt: "approve tests" });
  expect((await project.json("review")).files).toMatchObject([{ path: HALF, reason: "half rounds up now" }]);
  expect((await next.prompt("Approve tests.")).notice).toContain("Approved");
  expect((await next.write(HALF, "")).decision).toBe("deny");
  expect((await project.json("run")).verdict).toBe("green");
  expect((await project.text("log", "audit")).stdout).toMatch(/Tester.*review approve.*half\.test\.js/);
});

test("what an approval would turn into a breach is part of the same review", async () => {
  const fixture = "import pytest\n@pytest.fixture\ndef size():\n    return 2\n";
  const check = "def test_size(size):\n    assert size == 2\n";
  const [CONFTEST, SIZE] = ["tests/conftest.py", "tests/test_size.py"];
  const config = "suites: { unit: { runner: pytest } }\nhooks: { editSeconds: 0, maxSeconds: 0 }\n";
  const project = await hookedProject({ [CONFTEST]: "", [SIZE]: fixture + check, "fairgreen.yaml": config });
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.write(CONFTEST, fixture);
  await agent.shell(`fairgreen request ${SIZE} --reason "the fixture is shared now"`);
  await agent.write(SIZE, check);
  expect((await agent.stop()).notice).toMatch(/test_size\.py.*conftest\.py/s);
  expect((await agent.prompt("approve tests")).notice).toContain("Approved");
  expect((await project.json("status")).changes.findings).toEqual([]);
});

test("removing Fairgreen's state loses neither an open review nor the seal, and hands nothing over", async () => {
  const { project, agent } = await afterRequestedChange();
  const removeState = () => fs.rmSync(path.join(project.root, ".git/fairgreen"), { recursive: true });
  project.commit();
  removeState();
  expect(await project.json("run")).toMatchObject(WAITING);
  project.write({ [TEST]: "" });
  project.commit();
  removeState();
  await agent.prompt();
  expect((await agent.stop()).notice).toMatch(/state was removed.*wait for you.*add\.test\.js.*half rounds up now/s);
  await project.json("review", "--undo");
  removeState();
  expect((await project.json("review")).files).toEqual([]);
});

test("the library's gate passes what the hooks pass, and follows a request", async () => {
  const project = await hookedProject({}, []);
  const script = `
    const gate = await (await import(${JSON.stringify(path.join(ROOT, "dist/index.js"))})).openGate();
    const edit = (old, text) => gate.rule({ kind: "edit", path: "${HALF}", old, text }).allowed;
    const rulings = [edit("const lib", ${JSON.stringify(`${CASE}const lib`)}), edit("(4), 2", "(4), 3")];
    (await import("node:child_process")).execSync(${JSON.stringify(REQUEST)});
    console.log(JSON.stringify([...rulings, edit("(4), 2", "(4), 3")]));`;
  const options = { cwd: project.root, env: project.env };
  const { stdout, stderr } = await runProgram([process.execPath, "--input-type=module", "-e", script], options);
  expect(stdout.trim(), stderr).toBe("[true,false,true]");
});

test("a stash closes no request, and an approval holds only for what was shown, and through later additions", async () => {
  const { project, agent } = await afterRequestedChange();
  expect((await project.json("request", "fairgreen.yaml", "--reason", "why")).error.code).toBe("NOT_FROZEN");
  await agent.shell("git stash -q");
  expect((await agent.stop()).notice).toContain("waits for you in stash");
  project.git("stash", "pop");
  await agent.stop();
  const { digest, exit } = await project.json("review");
  expect(exit).toBe(1);
  project.write({ [HALF]: "" });
  expect((await agent.prompt("approve tests")).notice).toContain("not applied");
  project.write(ROUNDED);
  expect((await project.json("review", "--approve", "--digest", digest)).files).toEqual([HALF]);
  expect(await agent.write(HALF, ROUNDED[HALF] + CASE.replace("add(0, 0), 0", "half(0), 1"))).toEqual(QUIET);
  expect(await agent.stop()).toEqual(QUIET);
  expect(await project.json("status")).toMatchObject({ origin: "head", changes: { findings: [] } });
  expect((await project.json("review", "--undo")).error.code).toBe("NOTHING_TO_REVIEW");
});

test("what changed during a failed script stays, refuses one stop, and waits for the person though it is committed", async () => {
  const project = await hookedProject({ "src/add.js": FIXED });
  const agent = claudeIn(project);
  await agent.prompt();
  // No hook follows the call, as in a client whose settings lack the event.
  await agent.begin("Bash", { command: "./tool" });
  project.write({ [HALF]: "// Gone.\n" });
  project.commit();
  expect(await agent.stop()).toMatchObject({ decision: "block", told: expect.stringContaining(`undo ${HALF}`) });
  expect(await agent.stop()).toMatchObject({ decision: undefined, notice: expect.stringContaining("Is it yours?") });
  expect(project.read(HALF)).toBe("// Gone.\n");
  expect((await project.json("run")).findings).toContainEqual(expect.objectContaining({ rule: "awaits-review" }));

  expect((await project.json("review", "--undo")).savedIn).toContain("kept");
  expect(project.read(HALF)).toBe(FILES[HALF]);
  expect((await project.json("status")).changes.findings).toEqual([]);
});

test("a script's weakening that is committed waits for the person, though no stop comes", async () => {
  const project = await hookedProject();
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.script(`sed -i 's/2), 3/2), -1/' ${TEST}`);
  await agent.shell("git commit -qam Green");
  await agent.send("SessionEnd");
  expect(await project.json("run")).toMatchObject(WAITING);
});
