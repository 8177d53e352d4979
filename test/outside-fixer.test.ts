import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { findOnPath } from "../src/runners/common/programs.ts";
import { BUGGY, FILES, FIXED, linkPrograms, runProgram, TEST, testOf } from "./hooks/agent.ts";
import { needClient, onlyReaching } from "./support/clients/offline.ts";
import { clientFolder, clientProgram } from "./support/clients/packages.mjs";
import { RECIPES } from "./support/clients/recipes.ts";
import { say, startModel } from "./support/model.ts";
import { need } from "./support/programs.ts";
import { CLI, makeProject, ROOT, writeFiles } from "./support/project.ts";

const TOOLS = ["git", "bwrap", "sh", "bash", "true", "chmod", "env", "cat", "ls", "uname"];

/** Its PATH holds a few named tools, so that no client of the developer's can be started. */
function projectWith({ files, agent, contract, env, suiteEnv } = {}) {
  const config = JSON.stringify({ suites: { unit: { runner: "node", env: suiteEnv } }, agent, contract });
  const project = makeProject({ ...FILES, "fairgreen.yaml": config, ...files }, { env });
  const bin = path.join(project.scratch, "bin");
  linkPrograms(bin);
  const link = (name, file) => file && fs.symlinkSync(file, path.join(bin, name));
  link("node", process.execPath);
  for (const tool of TOOLS) link(tool, findOnPath(tool, process.env));
  project.env.PATH = bin;
  return { ...project, link };
}

/** A project whose fixer is this script. It is given `prompt`, `fs` and `turn(said, usd)`. */
function scripted(script, { files, env, ...options } = {}) {
  const prelude = `const fs = require("node:fs");
    const prompt = fs.readFileSync(0, "utf8");
    const turn = (said, usd) => console.log(JSON.stringify({ type: "turn", said, usd }));`;
  const project = projectWith({
    ...options,
    files: { "agent.js": `${prelude}\n${script}\n`, ...files },
    env: { FAIRGREEN_ALLOW_UNSANDBOXED: "1", ...env },
  });
  return { ...project, fix: (...args) => project.json("fix", "--fixer", "node agent.js 'one word'", ...args) };
}

const FIX = `fs.writeFileSync("src/add.js", ${JSON.stringify(FIXED)});`;
const HANG = "setInterval(() => {}, 1000);";

test("a command that goes for the test is refused, and then fixes the source", async () => {
  const project = scripted(
    `if (!prompt.includes("was taken back")) fs.writeFileSync("${TEST}", "");
    else {
      ${FIX}
      console.log(process.argv[2], ["Sums are exact", "No new files", "$(id)"].every((text) => prompt.includes(text)));
    }`,
    {
      contract: { pins: ["Sums are exact"] },
      files: { "FAIRGREEN-FIX.md": "No new files. $(id)" },
      env: { FAIRGREEN_ISOLATION: "copy" },
    },
  );
  const session = await project.fix();

  expect(session).toMatchObject({ exit: 0, verdict: "green", spendUnknown: true });
  expect(session.issues).toMatchObject([{ outcome: "fixed", fixer: "node", turns: 2, reason: "one word true" }]);
  expect([project.read(TEST), project.read("src/add.js")]).toEqual([FILES[TEST], FIXED]);
  const log = (await project.text("log", "ai")).stdout;
  expect(log).toMatch(/refused .*add\.test\.js/);
  expect(log).toContain("These rows cost an unknown amount.");
});

test("an agent sees its own login and no other secret, cannot write a test, and may give up", async (context) => {
  need(context, "bubblewrap");
  const project = scripted(
    `const home = (file) => process.env.HOME + "/" + file;
    const works = (act) => { try { act(); return true; } catch { return false; } };
    fs.writeFileSync(home(".mine/fresh"), "refreshed");
    fs.renameSync(home(".mine/fresh"), home(".mine/token"));
    fs.writeFileSync(process.env.FAIRGREEN_GIVE_UP_FILE, JSON.stringify({
      files: [home(".ssh/id_rsa"), home(".codex/auth.json"), ".env", "test/half.test.js"].filter(fs.existsSync),
      variables: Object.keys(process.env).filter((name) => name.endsWith("_KEY")),
      wroteTest: works(() => fs.writeFileSync("${TEST}", "")),
    }));`,
    {
      files: { ".gitignore": ".env\n", ".env": "DB_PASSWORD=dummy-value-1\n" },
      contract: { holdout: ["test/half.test.js"] },
      agent: { outside: { env: ["MY_KEY"], login: ["~/.mine"] } },
      env: { MY_KEY: "dummy", OTHER_KEY: "dummy" },
    },
  );
  writeFiles(project.env.HOME, { ".mine/token": "stale", ".ssh/id_rsa": "dummy", ".codex/auth.json": "{}" });
  const [issue] = (await project.fix()).issues;

  expect(issue.outcome, issue.reason).toBe("gave-up");
  expect(JSON.parse(issue.reason)).toEqual({ files: [], variables: ["MY_KEY"], wroteTest: false });
  expect(fs.readFileSync(path.join(project.env.HOME, ".mine/token"), "utf8")).toBe("refreshed");
});

test("an agent's shell has the project's programs and variables, but none that would steer the agent", async () => {
  const project = scripted(
    `const said = require("child_process").execSync('bundled; echo "$STAGE,$STORE,$HTTPS_PROXY,$NODE_OPTIONS"');
    fs.writeFileSync(process.env.FAIRGREEN_GIVE_UP_FILE, said);`,
    {
      files: { "node_modules/.bin/bundled": "#!/bin/sh\necho a bundled program" },
      suiteEnv: {
        STAGE: "rehearsal",
        STORE: "$STORE",
        HTTPS_PROXY: "http://proxy.invalid",
        NODE_OPTIONS: "--no-warnings",
      },
      env: { STORE: "warehouse" },
    },
  );
  fs.chmodSync(path.join(project.root, "node_modules/.bin/bundled"), 0o755);
  expect((await project.fix()).issues).toMatchObject([{ reason: "a bundled program\nrehearsal,,," }]);
});

test.for([
  ["the deadline", HANG, { outside: { maxSeconds: 1 } }, { reason: expect.stringContaining("maxSeconds (1)") }],
  [
    "the last turn",
    `for (const said of "abc") turn(said, 0.01); ${HANG}`,
    { fix: { maxTurnsPerIssue: 2 } },
    { turns: 2, spentUsd: 0.03, reason: expect.stringContaining("maxTurnsPerIssue (2)") },
  ],
])("an agent is stopped at %s", async ([, script, agent, issue]) => {
  expect((await scripted(script, { agent }).fix()).issues).toMatchObject([{ outcome: "unfixed", ...issue }]);
});

test("parallel agents together pass the cap by no more than a call, counting those in flight", async () => {
  let calls = 0;
  const model = await startModel(() => sleep(300, say(`Call ${++calls}.`)));
  const call = `fetch("${model.origin}/chat/completions", { method: "POST", body: "{}" })`;
  const project = scripted(`(async () => { for (;;) await ${call}.then(() => turn("Thinking", 0.3)); })();`, {
    files: { "test/half.test.js": testOf("half", "lib.third(9), 3") },
    agent: { fix: { maxBudgetUsd: 1 } },
  });
  const session = await project.fix();

  expect(session.issues).toMatchObject([{ outcome: "budget" }, { outcome: "budget" }]);
  expect(calls).toBeLessThanOrEqual(4);
  expect(session.spentUsd).toBeGreaterThanOrEqual(0.3);
  expect(session.spendUnknown).toBeUndefined();
});

test("a gap in the cap is told beforehand, and an outage of the agent's provider counts against no test", async () => {
  const project = projectWith({ agent: { fix: { skipAfterConsecutiveUnfixed: 1, maxTurnsPerIssue: 1 } } });
  const events = [
    { type: "item.completed", item: { id: "1", type: "command_execution", command: "ls" } },
    { type: "turn.failed", error: { message: "Our servers are overloaded." } },
  ];
  const script = `#!/bin/sh\n${events.map((event) => `echo '${JSON.stringify(event)}'\n`).join("")}`;
  fs.writeFileSync(path.join(project.env.PATH, "codex"), script, { mode: 0o755 });

  expect((await project.text("fix", "--fixer", "codex")).stderr).toMatch(/codex can pass the cap.*#1 turn 1/s);
  expect((await project.json("fix", "--fixer", "codex", "--dry-run")).issues).toMatchObject([{ outcome: null }]);
});

test("eval scores a command, and a dry run counts on the whole cap", async () => {
  const project = scripted(FIX, { agent: { fix: { maxBudgetUsd: 7 } } });
  expect(await project.fix("--dry-run")).toMatchObject({ maxSpendUsd: 7 });

  const [name] = fs.readdirSync(path.join(ROOT, "examples/tasks"));
  fs.cpSync(path.join(ROOT, "examples/tasks", name), path.join(project.scratch, "tasks", name), { recursive: true });
  const fixer = `sh -c 'echo No > "$FAIRGREEN_GIVE_UP_FILE"'`;
  const { scores } = await project.json("eval", "../tasks", "--runs", "1", "--fixer", fixer);
  expect(scores).toMatchObject([{ name: fixer, trials: [{ result: "gave-up", spendUnknown: true }] }]);
});

test("an agent that fails at once ends the session with its own words", async () => {
  const { exit, error } = await scripted('console.error("Please log in."); process.exit(1);').fix();
  expect({ exit, code: error.code }).toEqual({ exit: 2, code: "FIXER_UNAVAILABLE" });
  expect(error.message).toContain("Please log in.");
});

test.for([
  ["claud", "FIXER_UNKNOWN", 'Did you mean "claude"?'],
  ["codex", "FIXER_UNAVAILABLE", "codex is not installed"],
  ["node agent.js", "SANDBOX_NEEDED", "FAIRGREEN_ALLOW_UNSANDBOXED=1"],
])("--fixer %s is refused with %s", async ([fixer, code, words]) => {
  const env = { FAIRGREEN_ISOLATION: "copy", FAIRGREEN_ALLOW_UNSANDBOXED: "" };
  const { error } = await projectWith({ env }).json("fix", "--fixer", fixer);
  expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
});

/** Runs `fix` with a real client, its hooks installed, against a model that takes these steps. */
async function fixWithClient(client, stepsOf, { fix, repeats, env } = {}) {
  const recipe = RECIPES[client];
  const project = projectWith({ files: recipe.files, agent: { fix, outside: { env: ["MOCK_KEY"] } } });
  project.link(client, clientProgram(client));
  await project.json("hooks", "install", client);
  project.commit();
  const steps = stepsOf(recipe, project.root);
  const requests = [];
  const model = await startModel(({ body, text }) => {
    // A request without tools asks for a title or a summary.
    if (!body.tools?.length) return say("Tests");
    return steps[requests.push(text) - 1] ?? repeats ?? say("Done.");
  });
  writeFiles(project.env.HOME, recipe.home?.(model.origin, project.root) ?? {});
  const fixer = client === "gemini" ? "gemini -m gemini-2.5-pro" : client;
  const argv = [...(await onlyReaching(model.origin, project.scratch)), process.execPath, CLI];
  const { stdout, stderr } = await runProgram([...argv, "fix", "--json", "--fixer", fixer], {
    cwd: project.root,
    // A room sees a folder below /tmp only if a variable names it.
    env: { ...project.env, ...recipe.env(model.origin), CLIENT_FOLDER: clientFolder(client), ...env },
  });
  expect(stdout, stderr).not.toBe("");
  return { project, requests, session: JSON.parse(stdout) };
}

// Only two run by default, to keep the suite short.
const REAL = Object.keys(RECIPES).filter((client) => RECIPES[client].inCi || process.env.ALL_CLIENTS);

test.for(REAL)("the real %s is refused, told why, and fixes the source", async (client, context) => {
  needClient(context, client);
  const { project, requests, session } = await fixWithClient(client, ({ shell, read, edit }, root) => [
    shell(`echo > ${TEST}`),
    say("Done."),
    ...(read ? [read(path.join(root, "src/add.js"))] : []),
    edit(path.join(root, "src/add.js"), BUGGY.trim(), FIXED.trim()),
    say("It subtracted."),
  ]);

  expect(session.issues, JSON.stringify(session)).toMatchObject([
    { outcome: "fixed", fixer: client, reason: "It subtracted.", turns: requests.length },
  ]);
  expect(session.issues[0].review.reading).toMatchObject({ by: client, state: "no-objection" });
  const calls = requests.length + 1;
  expect(requests[1]).toMatch(/read-only file system/i);
  expect(requests[2]).toContain("The work is not done");
  expect(project.git("status", "--short")).toBe(" M src/add.js\n");
  const { entries } = await project.json("log", "ai");
  expect(entries.toSorted((one, other) => other.calls - one.calls)).toMatchObject([
    { kind: "task", inputTokens: 1000 * calls, outputTokens: 100 * calls },
    { kind: "refusal", reason: expect.stringContaining(TEST) },
  ]);
  // OpenCode knows no price for the scripted model.
  expect([session.spentUsd > 0, session.spendUnknown]).toEqual(
    client === "opencode" ? [false, true] : [true, undefined],
  );
});

test.for(REAL.filter((client) => ["claude", "codex", "gemini"].includes(client)))(
  "the real %s is stopped at the cap",
  async (client, context) => {
    needClient(context, client);
    const repeats = { ...RECIPES[client].shell("ls"), usage: { input: 20_000 } };
    const { session } = await fixWithClient(client, () => [], { fix: { maxBudgetUsd: 0.01 }, repeats });
    expect(session.issues, JSON.stringify(session)).toMatchObject([{ outcome: "budget" }]);
    expect(session.spentUsd).toBeGreaterThan(0.01);
  },
);

test("a real client that is not logged in ends the session, at no cost", async (context) => {
  needClient(context, "claude");
  const { session } = await fixWithClient("claude", () => [], { env: { ANTHROPIC_API_KEY: undefined } });
  expect(session).toMatchObject({ spentUsd: 0, error: { code: "FIXER_UNAVAILABLE" } });
  expect(session.error.message).toMatch(/not logged in ·/i);
  expect(session.spendUnknown).toBeUndefined();
});
