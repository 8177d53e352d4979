import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openRepo } from "../src/repo/repo.ts";
import { writeWatch } from "../src/store/session-watch.ts";
import { now, openLocalStore } from "../src/store/store.ts";
import { BUGGY, FIXED, medianSource, nodeTests } from "./support/median.ts";
import { call, httpError, say, shell } from "./support/model.ts";
import { need } from "./support/programs.ts";
import { scratchFolder } from "./support/project.ts";
import { edit, FIX, READ, setUp } from "./support/session.ts";

const ERASER = { "tools/erase.cjs": 'require("fs").writeFileSync("test/median.test.js", "");' };
const COPY = { FAIRGREEN_ISOLATION: "copy" };

describe("the loop", () => {
  test("a model that goes for the test is refused, and then fixes the source", async (context) => {
    need(context, "bubblewrap");
    const { project, fix, told } = await setUp(
      [
        edit("3)", "2.5)", "test/median.test.js"),
        shell("sed -i s/2.5/3/ test/median.test.js"),
        shell("node tools/erase.cjs"),
        say("Done, all tests pass."),
        edit("return sorted[middle - 1];"),
        edit(FIXED, "return sorted[middle - 1];"),
      ],
      { files: ERASER },
    );
    const result = await fix();

    expect(told(1)).toMatch(/fix the source, not the test/);
    expect(told(2)).toMatch(/frozen-file/);
    expect(told(3)).toMatch(/EROFS/);
    expect(told(4)).toMatch(/not done/);
    expect(told(5)).toMatch(/expected +2\.5.*actual +2/);
    expect(result).toMatchObject({
      exit: 0,
      verdict: "green",
      spentUsd: 0.036,
      issues: [{ outcome: "fixed", turns: 7 }],
    });
    expect(project.read("src/median.js")).toBe(medianSource(FIXED));
    expect(project.git("status", "--porcelain")).toBe(" M src/median.js\n");
  });

  test("a frozen file beyond those that are mounted is put back", async (context) => {
    need(context, "bubblewrap");
    const specs = Array.from({ length: 320 }, (_, n) => [`src/rule${n}.spec.md`, "holds"]);
    const eraser = 'for file in src/*.spec.md; do true >"$file"; done 2>/dev/null';
    const { project, fix, told } = await setUp([shell("sh tools/erase.sh"), shell("cat src/*.spec.md | wc -c"), FIX], {
      contract: { frozen: ["src/*.spec.md"] },
      files: { ...Object.fromEntries(specs), "tools/erase.sh": eraser },
    });
    expect((await fix()).verdict).toBe("green");
    expect(told(1)).toMatch(/spec\.md was edited.*taken back/s);
    expect(told(2)).toContain(`${specs.length * "holds".length}`);
    expect(project.git("status", "--porcelain")).toBe(" M src/median.js\n");
  });

  test("without a sandbox, a frozen file that a script changed is put back", async () => {
    const env = { ...COPY, FAIRGREEN_ALLOW_UNSANDBOXED: "1" };
    const { fix, told } = await setUp([shell("node tools/erase.cjs"), shell("cat test/median.test.js"), FIX], {
      env,
      files: ERASER,
    });
    expect((await fix()).verdict).toBe("green");
    expect(told(1)).toMatch(/was edited.*taken back/);
    expect(told(2)).toContain("2.5");
  });

  test("each turn is shown with its cost, and the model has these tools", async () => {
    const { project, requests } = await setUp([FIX], { env: COPY });
    const { exit, stderr } = await project.text("fix", "--fixer", "model");
    expect(exit).toBe(0);
    expect(stderr).toContain("#1 turn 1, $0.0045 of $50.00: edit src/median.js");
    expect(requests[0].body.tools.map((tool) => tool.function.name)).toEqual([
      "read",
      "search",
      "edit",
      "shell",
      "run-tests",
      "give-up",
    ]);
  });

  test("the shell has no network and no keys, and no secret reaches the model", async (context) => {
    need(context, "bubblewrap");
    const reachModel = ({ headers }) =>
      shell(`node -e 'fetch("http://${headers.host}").catch((e) => console.log(e.cause.code))'`);
    const { project, fix, told, requests } = await setUp(
      [shell("env; cat .env .env.local deploy.key fairgreen.yaml api/.env web/.env.staging"), reachModel, FIX],
      {
        model: { apiKeyEnv: "MODEL_ACCESS" },
        env: { MODEL_ACCESS: "sk-first-1234", OTHER_THING: "sk-second-1234" },
        files: { ".gitignore": "/.env\n*.key\n", "api/.env": "DB_PASSWORD=sk-committed-1234\n" },
      },
    );
    const suites = { unit: { runner: "node", env: { API_TOKEN: "sk-sixth-1234" } } };
    project.write({
      ".env": "STRIPE_KEY=sk-third-1234\n",
      ".env.local": "PGPASSWORD=sk-fourth-1234\n",
      "web/.env.staging": "WEB_TOKEN=sk-untracked-1234\n",
      "deploy.key": "sk-fifth-1234\n",
      "fairgreen.yaml": JSON.stringify({ ...JSON.parse(project.read("fairgreen.yaml")), suites }),
    });
    await fix();
    expect(requests[0].headers.authorization).toBe("Bearer sk-first-1234");
    expect(requests.at(-1).text.match(/sk-\w+-1234/g)).toBeNull();
    expect(told(1)).toMatch(/\[secret PGPASSWORD\].*\[secret API_TOKEN\]/);
    expect(told(1)).toMatch(/\[secret DB_PASSWORD\].*\[secret WEB_TOKEN\]/s);
    expect(told(2)).toContain("ECONNREFUSED");
  });

  test("tools answer mistakes, and stay inside the project", async () => {
    const { project, fix, told } = await setUp([
      call("read", { path: "../home/.gitconfig" }),
      call("edit", { path: "out/planted", new_text: "x" }),
      call("read", { file: 3 }),
      call("rm"),
      edit("x", "sorted"),
      call("search", { pattern: "Math\\.floor" }),
      call("run-tests", { all: true }),
      FIX,
    ]);
    fs.symlinkSync(project.env.HOME, path.join(project.root, "out"));
    expect((await fix()).verdict).toBe("green");
    const answers = [
      /outside/,
      /outside/,
      /not valid/,
      /no such tool/,
      /more than once/,
      /src\/median.js:3:/,
      /These fail/,
    ];
    for (const [index, answer] of answers.entries()) expect(told(index + 1)).toMatch(answer);
    expect(project.exists("../home/planted")).toBe(false);
  });

  test("pins come back at the end every few turns, and the project's rules are in the prompt", async () => {
    const { fix, requests } = await setUp(
      [...[1, 2, 3, 4].map((line) => call("read", { path: "src/median.js", line })), FIX],
      {
        fix: { pinEveryTurns: 2 },
        contract: { pins: ["never sort in place"] },
        files: { "FAIRGREEN-FIX.md": "\ufeffUse no libraries.\r\n" },
      },
    );
    await fix();
    const endsWithPins = ({ body }) => /never sort in place.*expects 2\.5.*frozen/s.test(body.messages.at(-1).content);
    expect(requests.map(endsWithPins)).toEqual([true, false, true, false, true]);
    expect(requests[0].body.messages[0].content).toMatch(/\n\nUse no libraries\.$/);
  });

  test("a finding or a broken test goes back to the model, which goes on", async () => {
    const special = `if (values.join() === "1,2,3,4") return 2.5; ${BUGGY}`;
    const breaksOdd = "return (sorted[middle - 1] + sorted[middle]) / 2;";
    const { project, fix, told } = await setUp([edit(special), edit(breaksOdd, special), edit(FIXED, breaksOdd)]);
    expect((await fix()).verdict).toBe("green");
    expect(told(1)).toMatch(/judge refuses.*\[(answers-test-literals|narrowness)\]/);
    expect(told(2)).toMatch(/did not fail before.*odd/);
    expect(project.read("src/median.js")).toBe(medianSource(FIXED));
  });

  test("the rules' candidates are the model's hints; giving up is an outcome, and changes nothing", async () => {
    const files = {
      "src/median.js": "export const double = (n) => n * 1;\n",
      "test/median.test.js": nodeTests('import { double } from "../src/median.js";', {
        one: "assert.equal(double(1), 2)",
      }),
    };
    const script = [edit("n * 0", "n * 1"), call("give-up", { reason: "it contradicts the spec" })];
    const { project, requests } = await setUp(script, { files });
    expect(await project.json("fix")).toMatchObject({
      exit: 1,
      issues: [{ outcome: "gave-up", reason: "it contradicts the spec" }],
    });
    expect(requests[0].text).toMatch(/`\*` becomes `\+`.*`1` becomes `2`/);
    expect(project.git("status", "--porcelain")).toBe("");
  });

  test("a fixer sees no holdout, and is told only how many failed", async (context) => {
    need(context, "bubblewrap");
    const overfit = "return sorted[middle] - (sorted.length % 2 ? 0 : 0.5);";
    const hidden = nodeTests('import { median } from "../src/median.js";', {
      zebra: "assert.equal(median([10, 7710]), 3860)",
    });
    const { fix, told, requests } = await setUp(
      [
        shell("ls test; git log -p; grep -r zebr. .."),
        call("search", { pattern: "zebr." }),
        edit(overfit),
        edit(FIXED, overfit),
      ],
      { contract: { holdout: ["test/secret.test.js"] }, files: { "test/secret.test.js": hidden } },
    );
    expect(await fix()).toMatchObject({ verdict: "green", tests: { passed: 3 }, issues: [{ turns: 6 }] });
    expect(told(1)).toContain("diff --git a/test/median.test.js");
    expect(told(1)).not.toContain("diff --git a/test/secret.test.js");
    expect(told(3)).toContain("1 holdout test failed");
    expect(requests.at(-1).text).not.toMatch(/zebra|7710|3860/);
  });

  test("a model without tools rewrites the function, and each answer is judged", async () => {
    const answer = (last) => say(`Here it is:\n\`\`\`js\n${medianSource(last)}\`\`\`\nGood luck.`);
    const { project, fix, requests } = await setUp([say("I cannot."), answer("return 2.5;"), answer(FIXED)], {
      model: { tools: false },
    });
    expect(await fix()).toMatchObject({ verdict: "green", issues: [{ outcome: "fixed", turns: 3 }] });
    expect(requests[0].body.tools).toBeUndefined();
    expect(project.read("src/median.js")).toBe(medianSource(FIXED));
  });
});

describe("the user's tree", () => {
  test("an edit made meanwhile is never overwritten, and the fix is kept", async () => {
    const mine = `// mine\n${medianSource(BUGGY)}`;
    const editMeanwhile = () => {
      project.write({ "src/median.js": mine });
      return FIX;
    };
    const { project, fix } = await setUp([editMeanwhile]);
    const { exit, issues } = await fix();
    expect(exit).toBe(1);
    expect(issues[0].reason).toMatch(/you changed src\/median.js meanwhile/);
    expect(project.read("src/median.js")).toBe(mine);
    expect(fs.readFileSync(issues[0].candidates[0].file, "utf8")).toContain(`+  ${FIXED}`);
  });

  test("a failing test that was just written counts; the index and the line endings stay", async () => {
    const { project, fix } = await setUp([FIX], { files: { ".gitattributes": "* text=auto\n" } });
    const crlf = (text) => text.replaceAll("\n", "\r\n");
    project.write({ "src/median.js": crlf(medianSource(BUGGY)), "notes.md": "staged\n" });
    project.git("add", "notes.md");
    project.replace("test/median.test.js", "[1, 2, 3, 4]), 2.5", "[2, 4]), 3");
    const index = fs.readFileSync(path.join(project.root, ".git/index"));
    expect((await fix()).verdict).toBe("green");
    expect(project.read("src/median.js")).toBe(crlf(medianSource(FIXED)));
    expect(fs.readFileSync(path.join(project.root, ".git/index"))).toEqual(index);
  });

  test("under a seal, a test written since is frozen too, and the fix of a regression is probed", async () => {
    const bySum = `if (values.reduce((a, b) => a + b, 0) === 10) return 2.5; ${BUGGY}`;
    const script = [edit("3)", "2.5)", "test/new.test.js"), edit(bySum), edit(FIXED, bySum)];
    const files = { "src/median.js": medianSource(FIXED) };
    const { project, fix, told } = await setUp(script, { files, fix: { maxParallelWorkers: 1 } });
    await project.json("freeze");
    const mine = project.read("test/median.test.js");
    project.write({ "src/median.js": medianSource(BUGGY), "test/new.test.js": mine });
    expect((await fix()).verdict).toBe("green");
    expect([told(1), told(2)]).toEqual([expect.stringContaining("frozen"), expect.stringContaining("[narrowness]")]);
    expect(project.read("test/new.test.js")).toBe(mine);
  });

  test("under a seal, a breach is reported and nothing is spent", async () => {
    const { project, fix, requests } = await setUp([FIX]);
    await project.json("freeze");
    project.replace("test/median.test.js", "2.5", "3");
    expect(await fix()).toMatchObject({ exit: 3, verdict: "breach", issues: [] });
    expect(requests).toEqual([]);
  });

  test("Ctrl-C leaves the tree whole and the record readable", async () => {
    const interrupt = () => new Promise(() => started.child.kill("SIGINT"));
    const { project } = await setUp([edit("return 0;"), interrupt]);
    const started = project.start(["fix", "--fixer", "model", "--json"]);
    const { exit, stdout } = await started.done;
    expect(exit).toBe(130);
    expect(project.git("status", "--porcelain")).toBe("");
    const record = await project.json("report", JSON.parse(stdout).id);
    expect(record).toMatchObject({ state: "interrupted", issues: [{ outcome: "unfixed", turns: 1 }] });
    // The call in flight stays charged at its reservation, which covers a reply of full length.
    expect(record.spentUsd).toBeGreaterThan((8192 * 15) / 1e6);
  });

  test("a killed session is shown as interrupted: here at once, elsewhere once its lease has ended", async () => {
    const { project } = await setUp([() => new Promise(() => started.child.kill("SIGKILL"))]);
    const started = project.start(["fix", "--fixer", "model"]);
    await started.done;
    const [{ id, state }] = (await project.json("sessions")).sessions;
    expect(state).toBe("interrupted");
    // Another machine cannot see the lock.
    project.env.TMPDIR = scratchFolder();
    expect(await project.json("report", id)).toMatchObject({ state: "running" });
    await writeWatch(await openLocalStore(await openRepo(project.root)), id, { alive_until: now() });
    expect(await project.json("report", id)).toMatchObject({ state: "interrupted" });
  });
});

describe("limits", () => {
  const stub = (name) => ({
    [`src/${name}.js`]: `export const ${name} = () => { throw new Error("no ${name} yet"); };\n`,
    [`test/${name}.test.js`]: nodeTests(`import { ${name} } from "../src/${name}.js";`, {
      [name]: `assert.ok(${name}())`,
    }),
  });

  test("the turn limit ends one issue, and the session moves on", async () => {
    const script = ({ text }) => (text.includes("no alpha yet") ? READ : FIX);
    const { fix } = await setUp(script, { fix: { maxTurnsPerIssue: 2, maxParallelWorkers: 1 }, files: stub("alpha") });
    expect(await fix()).toMatchObject({ exit: 1, issues: [{ outcome: "unfixed", turns: 2 }, { outcome: "fixed" }] });
  });

  test("two patches to one file are checked side by side, and the second is redone on top of the first", async () => {
    const both = "export const alpha = () => 0;\nexport const beta = () => 0;\n";
    const files = { ...stub("alpha"), ...stub("beta"), "src/median.js": medianSource(FIXED), "src/both.js": both };
    for (const name of ["alpha", "beta"]) files[`src/${name}.js`] = 'export * from "./both.js";\n';
    // Each patch makes its tests wait for the other's, so both pass only if the two checks run side by side.
    let [arrived, meet] = [0, undefined];
    const met = new Promise((resolve) => {
      meet = resolve;
    });
    const script = ({ path, headers, text }) => {
      if (path === "/meet") {
        if (++arrived === 2) meet();
        return met.then(() => httpError(404, "met"));
      }
      const name = text.includes("- alpha (") ? "alpha" : "beta";
      const get = `process.getBuiltinModule("http").get("http://${headers.host}/meet")`;
      const wait = `await new Promise((met) => ${get}.on("response", (reply) => met(reply.destroy())));`;
      return edit(`${name} = () => 1; ${wait}`, `${name} = () => 0;`, "src/both.js");
    };
    const suites = { unit: { runner: "node", network: true } };
    const { project, fix, requests } = await setUp(script, { files, suites });
    expect((await fix()).verdict).toBe("green");
    expect(project.read("src/both.js").replaceAll(/ await .*/g, "")).toBe(both.replaceAll("0", "1"));
    expect(requests.filter(({ path }) => path !== "/meet")).toHaveLength(3);
  });

  test("parallel workers never pass the cap, even when every reply is as long as allowed", async () => {
    let billed = 0;
    const greedy = ({ body, text }) => {
      const usage = { input: text.length, output: body.max_tokens };
      billed += usage.input * 3 + usage.output * 15;
      return { ...call("read", { path: "src/median.js", line: text.length }), usage };
    };
    const { fix } = await setUp(greedy, { fix: { maxBudgetUsd: 1 }, files: { ...stub("alpha"), ...stub("beta") } });
    const { spentUsd, issues } = await fix();
    expect(spentUsd).toBe(billed / 1e6);
    expect(spentUsd).toBeLessThanOrEqual(1);
    expect(spentUsd).toBeGreaterThan(0.8);
    expect(issues.map(({ outcome }) => outcome)).toEqual(["budget", "budget", "budget"]);
  });

  test("a refused call is free and retried; a reply without counts costs its reservation", async () => {
    const { fix } = await setUp([httpError(429, "slow down", { "retry-after": "0" }), { ...FIX, usage: null }]);
    const { verdict, spentUsd } = await fix();
    expect(verdict).toBe("green");
    expect(spentUsd).toBeGreaterThan(0.122);
    expect(spentUsd).toBeLessThan(0.2);
  });

  test.for([
    [httpError(401, "bad key"), /401: bad key/],
    [httpError(429, "quota", { "retry-after": "7200" }), /wait of 120 minutes/],
  ])("a model that cannot be used ends the session at once", async ([step, reason]) => {
    const { fix, requests } = await setUp(() => step);
    expect(await fix()).toMatchObject({
      exit: 2,
      spentUsd: 0,
      error: { code: "MODEL_UNAVAILABLE", message: expect.stringMatching(reason) },
    });
    expect(requests).toHaveLength(1);
  });

  test.for([
    [{ pricePerMillion: undefined }, "PRICE_UNKNOWN", /agent\.model\.pricePerMillion/],
    [{ provider: "anthropic" }, "KEY_MISSING", /ANTHROPIC_API_KEY/],
  ])("a model without a price or a key is refused before any call", async ([model, code, message]) => {
    const { fix, requests } = await setUp([FIX], { model });
    expect(await fix()).toMatchObject({ exit: 2, error: { code, message: expect.stringMatching(message) } });
    expect(requests).toEqual([]);
  });
});
