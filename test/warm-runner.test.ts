import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test, vi } from "vitest";
import { call, shell, startModel } from "./support/model.ts";
import { need } from "./support/programs.ts";
import { makeProject, ROOT, scratchFolder, writeFiles } from "./support/project.ts";

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 100 });

// Each test notes what it saw, and whether its runner had been waiting: that one leaves a mark in the run's folder.
const VITEST = {
  "package.json": '{ "type": "module" }',
  "answer.js": "export default 0;\n",
  "answer.test.js": `import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
test("answers", async () => {
  const seen = await import("./answer.js").then((module) => module.default, () => "missing");
  const isWarm = fs.existsSync(path.join(path.dirname(process.env.FAIRGREEN_EVENTS), "standby-taken"));
  fs.appendFileSync(process.env.NOTES, \`\${isWarm ? "warm" : "cold"} \${seen}\\n\`);
  expect(seen).toBe(42);
});`,
};

const PYTEST = {
  "answer.py": "VALUE = 0\n",
  "test_answer.py": `import os
def test_answers():
    try:
        from answer import VALUE as seen
    except ImportError:
        seen = "missing"
    is_warm = os.path.exists(os.path.join(os.environ["PYTHONPATH"].split(":")[0], "standby-taken"))
    with open(os.environ["NOTES"], "a") as notes:
        notes.write(f"{'warm' if is_warm else 'cold'} {seen}\\n")
    assert seen == 42
`,
};

/** The model takes each step only once a runner waits. A step that is a function may first act as the user. */
async function setUp(runner, files, steps, { env, suiteEnv, fix, waits = true } = {}) {
  const shared = scratchFolder();
  const notes = path.join(shared, "notes");
  const isWaiting = () => globSync("**/suite-*/standby-ready", { cwd: project.env.TMPDIR }).length > 0;
  const model = await startModel(
    steps.map((step) => async () => {
      if (waits) await until(isWaiting);
      return typeof step === "function" ? step() : step;
    }),
  );
  const unit = { runner, writable: [shared], env: { NOTES: notes, ...suiteEnv } };
  // The scripted fix is the very number that the test expects.
  const rules = { "answers-test-literals": "off" };
  const config = JSON.stringify({ suites: { unit }, rules, agent: { model: model.config, fix } });
  const project = makeProject(
    { ...files, "fairgreen.yaml": config },
    { env: { FAIRGREEN_ALLOW_UNSANDBOXED: "1", ...env } },
  );
  /** Runs on the tree that the session starts from are left out. */
  const seen = () =>
    fs
      .readFileSync(notes, "utf8")
      .trim()
      .split("\n")
      .filter((line) => line !== "cold 0");
  const isMine = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, "utf8").includes(`NOTES=${notes}`);
    } catch {
      return false;
    }
  };
  return { project, seen, leftovers: () => fs.readdirSync("/proc").filter(isMine) };
}

function needPytest(context) {
  need(context, "pytest");
  const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  return { PATH: `${path.dirname(python)}:${process.env.PATH}` };
}

const GIVE_UP = call("give-up", { reason: "That is all." });

test("a waiting Vitest sees each change, gives way when it is itself changed, and never gives the verdict", async () => {
  const { project, seen, leftovers } = await setUp("vitest", VITEST, [
    shell(`echo 'export default 1;' > extra.js; echo 'export { default } from "./extra.js";' > answer.js`),
    shell("rm extra.js"),
    () => {
      fs.appendFileSync(path.join(project.root, "node_modules/vitest/dist/node.js"), "\n");
      return shell("echo 'export default 2;' > answer.js");
    },
    shell("echo 'export default 42;' > answer.js"),
  ]);
  const [lent, modules] = [ROOT, project.root].map((root) => path.join(root, "node_modules"));
  fs.cpSync(path.join(lent, "vitest"), path.join(modules, "vitest"), { recursive: true });
  for (const name of fs.readdirSync(lent).filter((name) => name !== "vitest" && !name.startsWith(".")))
    fs.symlinkSync(path.join(lent, name), path.join(modules, name));

  await project.json("fix", "--fixer", "model");
  expect(seen().slice(0, 5)).toEqual(["warm 1", "warm missing", "cold 2", "warm 42", "cold 42"]);
  expect(leftovers()).toEqual([]);
});

test("a waiting pytest sees each change to code, and any other change starts it cold", async (context) => {
  const site = scratchFolder();
  writeFiles(site, { "sitecustomize.py": "BASE = 0\n" });
  const { project, seen, leftovers } = await setUp(
    "pytest",
    PYTEST,
    [
      shell("echo 'VALUE = 1' > extra.py; echo 'from extra import VALUE' > answer.py"),
      shell("echo 'VALUE = 2' > extra.py"),
      shell("rm extra.py"),
      shell("echo 3 > value.txt; echo 'VALUE = int(open(\"value.txt\").read())' > answer.py"),
      () => {
        writeFiles(site, { "sitecustomize.py": "BASE = 4\n" });
        return shell("echo 'from sitecustomize import BASE as VALUE' > answer.py");
      },
      shell("echo 'VALUE = 42' > answer.py"),
    ],
    { env: { ...needPytest(context), PYTHONPATH: site } },
  );
  const { issues } = await project.json("fix", "--fixer", "model");
  expect(issues).toMatchObject([{ outcome: "fixed" }]);
  expect(seen().slice(0, 7)).toEqual(["warm 1", "warm 2", "warm missing", "cold 3", "cold 4", "warm 42", "cold 42"]);
  expect(leftovers()).toEqual([]);
});

test.for([
  ["Python loads the project's code as it starts", { suiteEnv: { PYTHONPATH: "." } }],
  ["`warmRunner` is off", { fix: { warmRunner: false } }],
])("checks are cold when %s", async ([, options], context) => {
  const files = { ...PYTEST, "sitecustomize.py": "import answer\n" };
  const steps = [call("run-tests"), shell("echo 'VALUE = 1' > answer.py"), GIVE_UP];
  const { project, seen } = await setUp("pytest", files, steps, { ...options, env: needPytest(context), waits: false });
  await project.json("fix", "--fixer", "model");
  expect(seen()).toEqual(["cold 1"]);
});

test("without a sandbox a runner waits too, and ends when Fairgreen is killed", async (context) => {
  const env = { ...needPytest(context), FAIRGREEN_ISOLATION: "copy" };
  let waiting = [];
  const kill = () => {
    waiting = leftovers();
    child.kill("SIGKILL");
    return GIVE_UP;
  };
  const { project, seen, leftovers } = await setUp("pytest", PYTEST, [shell("echo 'VALUE = 1' > answer.py"), kill], {
    env,
  });
  const { child, done } = project.start(["fix", "--fixer", "model"]);
  await done;
  expect(seen()).toEqual(["warm 1"]);
  expect(waiting).not.toEqual([]);
  await until(() => leftovers().length === 0);
});
