import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../src/config/parse.ts";
import { configJsonSchema } from "../src/config/schema.ts";
import { medianProject } from "./support/median.ts";
import { makeProject, ROOT, scratchFolder } from "./support/project.ts";

describe("a bad config names the file, the line and the cure", () => {
  test.for([
    [
      "suites:\n  unit:\n    runner: node\n    timout: 3\n",
      /fairgreen.yaml:4: unknown key "timout" in suites.unit.*"timeout"/,
    ],
    ["agent:\n  fix:\n    maxBudget: 5\n", /:3: unknown key.*"maxBudgetUsd"/],
    ["agent:\n  fix:\n\n    maxBudgetUsd: -1\n", /:4: agent.fix.maxBudgetUsd must be at least 0; found -1/],
    ["agent:\n  fix: { maxBudgetUsd: $5 }\n", /:2: .* must be a number; found "\$5"/],
    ["agent:\n  fix:\n    maxBudgetUsd:\n", /:3: .* must be a number; found null/],
    ["agent:\n  fix: { maxTurnsPerIssue: 1.5 }\n", /must be a whole number/],
    ["agent:\n  model: gpt-5\n", /:2: agent.model must be PROVIDER\/MODEL/],
    ["agent:\n  model:\n    provider: openai\n    name: m\n    baseURL: x\n", /:5: unknown key "baseURL".*"baseUrl"/],
    ["agent:\n  model: { provider: openai-compatible, name: m }\n", /:2: agent.model needs `baseUrl`/],
    ["suites:\n  unit:\n    runner: qunit\n", /:3: suites.unit.runner must be one of node, vitest/],
    ["suites:\n  unit:\n    runner: tap\n", /:2: suites.unit needs `command`/],
    ["suites:\n  unit: { runner: node, cwd: ../other }\n", /must be a folder inside the repository/],
    ["suites:\n\tunit: {}\n", /:2: Tabs are not allowed/],
    ["contract:\n  frozen: [**/*.json]\n", /needs quotes/],
    ['contract:\n  open: [src/testing, "!src/testing/a.js"]\n', /:2: contract.open cannot leave a path out with `!`/],
    ["contract:\n  pins:\n    - !important whole cents\n", /:3: a value that starts with ! needs quotes/],
    ["agent: {}\nagent: {}\n", /:2: Map keys must be unique/],
    ["- node\n", /the file must be a mapping of keys/],
    ["agent:\n  model:\u00a0local\n", /:2: .*no-break space/],
    ["version: 2\n", /version must be 1/],
    ["a\0:\0", /not UTF-8/],
  ])("%j", ([text, message]) => {
    expect(() => parseConfig(text)).toThrow(message);
  });

  test.for(["run", "fix", "freeze", "status"])("it stops %s", async (command) => {
    const project = makeProject({ ...medianProject(), "fairgreen.yaml": "rules:\n  canery: off\n" });
    const { exit, error } = await project.json(command);
    expect([exit, error.code]).toEqual([2, "CONFIG_INVALID"]);
    expect(error.message).toMatch(/fairgreen.yaml:2: .*"canary"/);
  });
});

test("a config as people type it means the same as a clean one", () => {
  const clean = parseConfig(
    'suites: { unit: { runner: node, cwd: app, env: { PORT: "80", PIN: "007" }, args: ["3.10", "True"] } }\ncontract: { frozen: [a] }',
  );
  const typed =
    "\ufeff\r\nsuites:\r\n  unit:\r\n    runner: node\r\n    cwd: .\\app\\\r\n\r\n    env: { PORT: 80, PIN: 007 }\r\n    args: [3.10, True]\r\ncontract:\r\n  frozen: a\r\nagent:\r\n  heal:\r\n    # later\r\n";
  expect(parseConfig(typed)).toEqual(clean);
});

test("the published JSON Schema and the config reference match the code", () => {
  const schema = configJsonSchema();
  expect(JSON.parse(fs.readFileSync(path.join(ROOT, "fairgreen.schema.json"), "utf8"))).toEqual(schema);
  const keysIn = (node) =>
    typeof node === "object" && node !== null
      ? [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysIn)]
      : [];
  const reference = fs.readFileSync(path.join(ROOT, "docs/config.md"), "utf8");
  expect(keysIn(schema).filter((key) => !new RegExp(`[\`.]${key}[\`.]`).test(reference))).toEqual([]);
});

describe("init", () => {
  test("writes a config that means what detection means, and that is no breach", async () => {
    const project = makeProject(medianProject());
    const detected = await project.json("run");
    await project.json("freeze");
    const { stdout } = await project.text("init");
    expect(stdout).toMatch(/tests +test\/median.test.js/);
    expect(parseConfig(project.read("fairgreen.yaml")).suites.unit.runner).toBe("node");
    expect(await project.json("run")).toMatchObject({ verdict: "red", tests: detected.tests, findings: [], notes: [] });
  });

  test("under a seal, takes the suites from the seal", async () => {
    const project = makeProject(medianProject());
    await project.json("freeze");
    project.replace("package.json", "node --test", "node --test --test-name-pattern=odd");
    await project.json("init");
    expect(parseConfig(project.read("fairgreen.yaml")).suites.unit.args).toEqual([]);
  });

  test("leaves a config alone unless forced, and then saves it", async () => {
    const mine = "# mine\ncontract: { pins: [a] }\n";
    const project = makeProject({ ...medianProject(), "fairgreen.yaml": mine });
    expect(await project.json("init")).toMatchObject({ exit: 0, written: false });
    expect(project.read("fairgreen.yaml")).toBe(mine);
    const { backup } = await project.json("init", "--force");
    expect(fs.readFileSync(backup, "utf8")).toBe(mine);
    expect((await project.json("run")).verdict).toBe("red");
  });

  test("says so when there is no suite, or no repository", async () => {
    const project = makeProject({ "README.md": "" });
    expect((await project.json("init")).error.code).toBe("NO_SUITES");
    const { exit, stderr } = await project.start(["run"], { cwd: scratchFolder() }).done;
    expect([exit, stderr]).toEqual([2, expect.stringContaining("not in a git repository")]);
  });
});

test.for([
  [["nonsense"]],
  [["run", "--nonsense"]],
  [["runs", "--limit", "0"]],
  [["log", "ai", "--since", "2026-02-30"]],
  [[]],
])("usage errors are refusals: %j", async ([args]) => {
  expect(await makeProject({}).json(...args)).toMatchObject({ exit: 2, error: { code: "USAGE" } });
});
