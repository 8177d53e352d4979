import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { claudeIn, hookedProject, runProgram } from "./hooks/agent.ts";
import { need } from "./support/programs.ts";
import { CLI, ROOT } from "./support/project.ts";
import { startServer } from "./support/server.ts";

const TEST = "test/label.test.js";
const SOURCE = "src/label.js";
const testFor = (label) =>
  `require("node:test")("label", () => require("node:assert").equal(require("../src/label").label(), "${label}"));\n`;

/** The one test is red, and no rule can fix it: the label comes from a file that git ignores. */
const FILES = {
  ".gitignore": "label.txt\n",
  "test/add.test.js": "",
  [SOURCE]: `const fs = require("node:fs");
exports.label = () => (fs.existsSync("label.txt") ? fs.readFileSync("label.txt", "utf8") : "Add to cart");\n`,
  [TEST]: testFor("Buy"),
  "fairgreen.yaml": JSON.stringify({
    suites: { unit: { runner: "node" } },
    hooks: { editSeconds: 0, maxSeconds: 240 },
    agent: { fix: { rulesSeconds: 0.01 } },
  }),
};

async function approveHeal(project) {
  const [{ id: cluster }] = (await project.json("run")).clusters;
  await project.json("triage", cluster, "maintenance");
  project.write({ [TEST]: testFor("Add to cart") });
  fs.writeFileSync(path.join(project.scratch, "heal.patch"), project.git("diff"));
  project.git("checkout", TEST);
  const { id } = await project.json("heal", "start", cluster, "--patch", "../heal.patch");
  expect((await project.json("heal", "approve", id)).state).toBe("verified");
}

async function quarantine(project) {
  await project.json("run");
  expect((await project.json("quarantine", "label", "--until", "2999-01-01", "--reason", "Known")).exit).toBe(0);
}

const freeze = (project) => project.json("freeze");

/** `decide` is the person's, before an agent's turn. `change` happens during it. Were either lost, the verdict would differ. */
const CASES = [
  {
    name: "an edit committed under a seal",
    verdict: "breach",
    decide: freeze,
    change(project) {
      project.write({ [TEST]: testFor("Add to cart") });
      project.commit();
    },
  },
  {
    name: "a new ignored file under a seal",
    verdict: "red",
    decide: freeze,
    change: (project) => project.write({ "label.txt": "Buy" }),
  },
  {
    name: "an edit that git does not show",
    verdict: "breach",
    decide(project) {
      project.write({ ".gitignore": "node.config.json\n", "node.config.json": "{}" });
      return freeze(project);
    },
    change: (project) => project.write({ "node.config.json": "{ }" }),
  },
  { name: "an approved heal", verdict: "green", decide: approveHeal },
  {
    name: "a thaw",
    verdict: "green",
    decide: (project) => project.json("thaw", TEST),
    change: (project) => project.write({ [TEST]: testFor("Add to cart") }),
  },
  { name: "a quarantine", verdict: "green", decide: quarantine },
];

async function arrange({ decide, change }) {
  const project = await hookedProject(FILES);
  await decide(project);
  const agent = claudeIn(project);
  await agent.prompt();
  await agent.write("src/add.js", "// The agent's work.\n");
  change?.(project);
  return { project, agent };
}

const LIBRARY = `const { judge } = await import(${JSON.stringify(pathToFileURL(path.join(ROOT, "dist/index.js")))});
console.log(JSON.stringify(await judge()));`;

/** The ways that are a process of their own, which `wrapper` starts. */
async function askPrograms(project, wrapper = []) {
  const ask = async (...args) => {
    const { stdout } = await runProgram([...wrapper, process.execPath, ...args], {
      cwd: project.root,
      env: project.env,
    });
    const { verdict, error } = JSON.parse(stdout);
    return verdict ?? error.code;
  };
  return {
    run: await ask(CLI, "run", "--json"),
    library: await ask("--input-type=module", "-e", LIBRARY),
    fix: await ask(CLI, "fix", "--json"),
    queuedFix: await ask(CLI, "fix", "--queue", "--wait", "--json"),
  };
}

async function askApi(project, wrapper = []) {
  const { admin, stop } = await startServer(project, { wrapper });
  const { id } = await admin.post("/runs", {});
  await expect.poll(async () => (await admin.get(`/jobs/${id}`)).state, { timeout: 120_000 }).toMatch(/done|parked/);
  const [{ verdict, source }] = (await admin.get("/runs?limit=1")).runs;
  if (wrapper.length > 0) {
    const { error } = await admin.post("/quarantines/release", { test: "label", reason: "Mended" });
    expect(error.code).toBe("GIT_READ_ONLY");
  }
  await stop();
  return source === "run" ? verdict : "no run";
}

async function askStopHook(project, agent) {
  await agent.stop();
  return (await project.json("runs")).runs.find(({ source }) => source === "hooks")?.verdict;
}

test.for(CASES)("$name is $verdict through every way to the judge", async (row) => {
  const { project, agent } = await arrange(row);
  const verdicts = { stopHook: await askStopHook(project, agent), api: await askApi(project) };
  const { verdict } = row;
  expect({ ...verdicts, ...(await askPrograms(project)) }).toEqual({
    stopHook: verdict,
    api: verdict,
    run: verdict,
    library: verdict,
    fix: verdict,
    queuedFix: verdict,
  });
});

test("where .git is read-only a quarantine still counts, and nothing is spent or decided", async (context) => {
  need(context, "bubblewrap");
  const { project } = await arrange({ decide: quarantine });
  const git = path.join(project.root, ".git");
  const wrapper = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", git, git, "--cap-drop", "ALL", "--die-with-parent"];
  const inside = async (argv, input) =>
    JSON.parse((await runProgram([...wrapper, ...argv], { cwd: project.root, env: project.env, input })).stdout);

  expect(await askPrograms(project, wrapper)).toEqual({
    run: "green",
    library: "green",
    fix: "green",
    queuedFix: "green",
  });
  expect(await askApi(project, wrapper)).toBe("green");
  expect((await inside(["fairgreen-hook", "claude", "stop"], "{}")).systemMessage).toMatch(/^Fairgreen: GREEN/);
  expect((await inside(["fairgreen", "fix", "--queue", "--json"])).error.code).toBe("GIT_READ_ONLY");
  expect((await inside(["fairgreen", "fix", "--fixer", "model", "--json"])).error).toMatchObject({
    code: "AI_OFF",
    message: expect.stringContaining("read-only"),
  });

  // A server outside keeps the database open, which is another way for it to be read.
  await startServer(project);
  expect((await inside(["fairgreen", "run", "--base", "main", "--json"])).verdict).toBe("green");
});

test("one file makes a JudgeContext", () => {
  // The type cannot be had without a cast, not even by spreading one.
  const sources = ["src", "bench"].flatMap((folder) =>
    fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((name) => path.join(folder, name)),
  );
  const casts = (file) => /\bas \w*(Judge|Trial)Context\b/.test(fs.readFileSync(path.join(ROOT, file), "utf8"));
  expect(sources.filter((file) => file.endsWith(".ts") && casts(file))).toEqual(["src/runs/judging/open.ts"]);
});
