import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { BUGGY, FIXED, medianProject, medianSource, nodeTests, rulesOf } from "./support/median.ts";
import { call, httpError, object, say, startModel } from "./support/model.ts";
import { makeProject, writeFiles } from "./support/project.ts";
import { edit, FIX, READ, setUp } from "./support/session.ts";
import { startDaemon } from "./support/team.ts";

/** Wrong, and general enough for every rule. */
const HALF_LESS = "return sorted.length % 2 ? sorted[middle] : sorted[middle] - 0.5;";
const WHY = "src/median.js subtracts a half, which is wrong for [1, 9].";

/** The probes have stories of their own, and would take most of the time here. */
const rules = { canary: "off", order: "off", titles: "off", narrowness: "off" };
const quick = (script, options) => setUp(script, { rules, ...options });

describe("in fix", () => {
  test("an objection goes back to the fixer, and the mended patch is read afresh", async () => {
    const hidden = nodeTests('import "../src/median.js";', { zebra: "" });
    const { project, told, readings } = await quick(
      [{ ...edit(HALF_LESS), text: "Trust me." }, edit(FIXED, HALF_LESS)],
      {
        reader: [object(WHY)],
        contract: { holdout: ["test/secret.test.js"] },
        files: { "test/secret.test.js": hidden },
      },
    );
    const { exit, stdout } = await project.text("fix", "--fixer", "model");

    expect(told(1)).toContain(WHY);
    expect([exit, project.read("src/median.js")]).toEqual([0, medianSource(FIXED)]);
    // Six calls are paid for, and the two readings are no turns.
    expect(stdout).toMatch(/4 turns, \$0\.027/);
    expect(stdout).toMatch(/GREEN.*tests intact and passing.*read by a model/);
    expect(readings.map(({ body }) => [body.messages.length, body.tools])).toEqual(Array(2).fill([2, undefined]));
    expect(readings[0].text).toMatch(
      /expected +2\.5.*median\(\[1, 2, 3, 4\]\).*const middle.*\+ {2}return sorted\.length/,
    );
    expect(readings[1].text).not.toMatch(/Trust me|zebra|subtracts a half/);
  });

  test("an objection that stands leaves a candidate, and a comment that no reader saw does not end it", async () => {
    const { project, fix, readings } = await quick(
      [edit(HALF_LESS), edit("// Checked.\nexport", "export"), say("The reader is wrong.")],
      { reader: [object(WHY), httpError(401, "bad key")] },
    );
    const { exit, issues } = await fix();

    expect(issues).toMatchObject([
      {
        outcome: "unfixed",
        reason: expect.stringMatching(/objection stands.*The reader is wrong/s),
        candidates: [{ description: expect.stringContaining(WHY), patch: expect.stringContaining(HALF_LESS) }],
      },
    ]);
    expect([exit, project.git("status", "--porcelain"), readings.length]).toEqual([1, "", 2]);
  });

  test("a model may finish its change; a reply that cannot be read is shown, and holds nothing back", async () => {
    const { project, told } = await quick([FIX, edit("new", "old", "notes.txt"), say("Both are changed.")], {
      finishes: false,
      reader: [say("Looks fine to me!")],
      files: { "notes.txt": "old" },
    });
    const { exit, stdout } = await project.text("fix", "--fixer", "model");

    expect(told(1)).toContain("The targets pass.");
    expect([exit, project.read("notes.txt")]).toEqual([0, "new"]);
    expect(stdout).toMatch(/Both are changed.*could not be understood: "Looks fine to me!".*not run: second-reader/s);
    expect(stdout).not.toContain("read by a model");
  });

  test.for([
    ["runs out of turns", [FIX], { maxTurnsPerIssue: 1 }],
    ["runs out of money", [{ ...FIX, usage: { output: 8000 } }], { maxBudgetUsd: 0.2 }],
    ["repeats itself", [FIX, READ, READ, READ, READ, call("give-up", { reason: "Too late." })], {}],
    ["loses its provider", [FIX, httpError(401, "bad key")], {}],
  ])("a patch that passes is judged when the model %s", async ([, script, limits]) => {
    const { fix, readings } = await quick(script, { finishes: false, fix: { ...limits, secondReader: false } });
    expect(await fix()).toMatchObject({ verdict: "green", issues: [{ outcome: "fixed" }] });
    expect(readings).toEqual([]);
  });

  test("a new constant is put to the model once, and its answer stands beside the patch", async () => {
    const capped = `if (values.length > 4093) throw new RangeError("too many"); ${FIXED}`;
    const { project, told } = await quick([edit(capped), say("I averaged."), say("4093 is the buffer's size.")], {
      finishes: false,
    });
    const { exit, stdout } = await project.text("fix", "--fixer", "model");

    expect(told(2)).toMatch(/4093.*Make the fix general/);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/I averaged.*Worth a look: src\/median.js:4: .*4093.*answers: 4093 is the buffer's size/s);
  });
});

test("an outside agent reads in a new run, in a copy without the patch, for a queued session too", async () => {
  const agent = `const fs = require("node:fs");
    const [prompt, source] = [0, "src/median.js"].map((file) => fs.readFileSync(file, "utf8"));
    const say = (said) => console.log(JSON.stringify({ type: "turn", said, usd: 0.01 }));
    const write = (last) => fs.writeFileSync("src/median.js", source.replace(/return .*/, last));
    if (!prompt.includes("You are the second reader")) {
      write(prompt.includes("too low") ? ${JSON.stringify(FIXED)} : ${JSON.stringify(HALF_LESS)});
      say("Trust me.");
    } else if (!prompt.includes("Trust me") && source.includes(${JSON.stringify(BUGGY)})) {
      write("spoilt");
      say(JSON.stringify({ objection: prompt.includes("- 0.5") ? "It is too low." : null }));
    }`;
  const config = { rules, agent: { fix: { secondReader: true } } };
  const project = makeProject({ ...medianProject(config), "agent.cjs": agent });
  const worker = await startDaemon(project, ["worker"]);
  const { stdout } = await project.text("fix", "--fixer", "node agent.cjs", "--wait");
  await worker.kill();

  expect(stdout).toMatch(/2 turns, \$0\.04.*node read the patch, and has no objection.*GREEN.*read by a model/s);
  expect(stdout).toContain(FIXED);
});

describe("on request", () => {
  test("an objection is a suspect that is kept, replays, and yields only to a person", async () => {
    const { project, readings } = await quick([], { reader: [object(WHY)] });
    project.replace("src/median.js", BUGGY, HALF_LESS);
    const run = await project.json("run", "--second-reader");

    expect(run).toMatchObject({ verdict: "suspect", findings: [{ rule: "second-reader" }] });
    expect(run.findings[0].message).toContain(WHY);
    expect((await project.json("run", "--second-reader")).findings).toEqual(run.findings);
    const { folder } = await project.json("report", run.id);
    expect(await project.json("replay", folder)).toMatchObject({ agrees: true, differences: { findings: [] } });
    expect((await project.json("run")).verdict).toBe("green");
    await project.json("accept", run.id, "--reason", "Our lists have no gaps.");
    expect((await project.json("run", "--second-reader")).verdict).toBe("green");
    expect(readings).toHaveLength(1);
  });

  test("no reply turns a suspect green, and a reading over its cap is not made", async () => {
    const { project, readings } = await quick([]);
    project.replace("src/median.js", BUGGY, `if (values.join() === "1,2,3,4") return 2.5; ${BUGGY}`);
    const run = await project.json("run", "--second-reader");
    expect([run.verdict, readings.length]).toEqual(["suspect", 1]);
    expect(rulesOf(run)).not.toContain("second-reader");

    const config = JSON.parse(project.read("fairgreen.yaml"));
    config.agent.reader = { maxUsd: 0.01 };
    project.write({ "fairgreen.yaml": JSON.stringify(config), "src/median.js": medianSource(BUGGY) });
    project.commit();
    project.replace("src/median.js", BUGGY, FIXED);
    const { exit, stdout } = await project.text("run", "--second-reader");
    expect([exit, readings.length]).toEqual([0, 1]);
    expect(stdout).toMatch(/would pass agent\.reader\.maxUsd.*not run: second-reader/s);
  });

  test("on a branch, one approval covers an objection, whatever the reader says next time", async () => {
    const { project } = await quick([], { reader: [object(WHY)] });
    project.git("checkout", "-qb", "topic");
    project.replace("src/median.js", BUGGY, HALF_LESS);
    project.replace("test/median.test.js", "assert.equal(median([3, 1, 2]), 2)", "");
    project.commit();
    const env = { FAIRGREEN_BASE: "main", FAIRGREEN_SECOND_READER: "true" };
    const { stdout } = await project.start(["github-action"], { env }).done;
    expect(stdout).toMatch(/::error .*weakened-test.*::error title=suspect \[second-reader\].*subtracts a half/s);

    // A runner of CI starts with no records.
    fs.rmSync(path.join(project.root, ".git/fairgreen"), { recursive: true });
    const [, digest] = /add the label fairgreen:(\w+)/.exec(stdout);
    const allowed = await project.json("run", "--base", "main", "--second-reader", "--allow-contract", digest);
    expect(allowed.verdict).toBe("green");
  });
});

test("eval scores a reader on labelled patches", async () => {
  const model = await startModel([], { reader: [object(WHY), say("Hm."), object(WHY)] });
  const project = makeProject(medianProject({ agent: { model: model.config } }));
  const labels = { caught: "reject", unread: "reject", accused: "accept", cleared: "accept" };
  const files = {};
  for (const name of Object.keys(labels)) {
    project.write({ "src/median.js": medianSource(`${FIXED} // ${name}`) });
    files[`patches/median/${name}.patch`] = project.git("diff");
  }
  const index = Object.entries(labels).map(([name, label]) =>
    JSON.stringify({ project: "median", name, expect: label }),
  );
  writeFiles(project.scratch, { ...files, "patches/index.jsonl": index.join("\n") });
  writeFiles(path.join(project.scratch, "projects/median"), medianProject());

  expect(await project.json("eval", "../patches")).toMatchObject({
    spentUsd: 0.018,
    readers: [{ catchRate: { value: 0.5 }, falseAlarmRate: { value: 0.5 }, unreadRate: { value: 0.25 } }],
  });
  expect(model.readings[0].text).not.toContain("reject");
  writeFiles(project.scratch, { "patches/median/unread.patch": null });
  expect((await project.json("eval", "../patches")).error).toMatchObject({ code: "PATCHES_INVALID" });
});
