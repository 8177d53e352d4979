import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeProject, scratchFolder, writeFiles } from "../support/project.ts";
import { step } from "../support/step.ts";
import { configOf, edit, patchOf, SHOP, TEST, testFile, triaged } from "./shop.ts";

test("a heal goes from a stale proposal, over a failed verify, to the seal and back", async () => {
  const original = `\uFEFF${SHOP[TEST].replaceAll("\n", "\r\n")}`;
  const { project, cluster, start } = await triaged({
    [TEST]: original,
    "SPEC.md": "",
    "src/prices.js": "",
    "src/index.js": 'import "./prices.js";\n',
    "fairgreen.yaml": configOf({ heal: { maxAttemptsPerTest: 5 } }, { frozen: ["src/prices.js"] }),
  });
  await project.json("freeze", "SPEC.md");
  const healed = original.replace("Buy", "Add to cart");
  const patch = patchOf(project, { [TEST]: healed });

  await step("a patch may not touch frozen files that are no tests", async () => {
    for (const file of ["SPEC.md", "src/prices.js"]) {
      const { error } = await start("--patch", patchOf(project, { [file]: "// other\n" }));
      expect(error).toMatchObject({ code: "HEAL_NOT_TEST_SIDE", message: expect.stringContaining(file) });
    }
  });

  const { first } = await step("a proposal is reviewed, and writes nothing", async () => {
    const first = await start("--patch", patch);
    expect.soft(first).toMatchObject({
      exit: 0,
      state: "awaiting-review",
      actions: ["approve", "reject"],
      review: { trial: { state: "passed" }, weakens: false, canFail: { state: "proven" } },
    });
    expect.soft(first.review.canFail.detail).toContain('"Add to cart" changed to "broken" in src/button.js:1');
    expect.soft(project.git("status", "--porcelain")).toBe("");
    return { first };
  });

  await step("an edit since makes it stale", async () => {
    project.write({ [TEST]: `${original}// mine` });
    expect(await project.json("heal", "approve", first.id)).toMatchObject({ exit: 1, state: "stale" });
    expect(project.read(TEST)).toBe(`${original}// mine`);
    project.write({ [TEST]: original });
  });

  const { id } = await step("a failed verify leaves it applied", async () => {
    const { id } = await start("--patch", patch);
    project.replace("src/button.js", "Add to cart", "Order");
    const failed = await project.json("heal", "approve", id, "--reason", "renamed in the redesign");
    expect.soft(failed).toMatchObject({ exit: 1, state: "awaiting-decision", actions: ["approve", "revert"] });
    expect.soft(failed.reason).toContain("Order");
    expect.soft(project.read(TEST)).toBe(healed);
    expect.soft((await project.json("heal", "reject", id, "--reason", "late")).error.code).toBe("CAMPAIGN_STATE");
    return { id };
  });

  await step("a second approval verifies it, and moves the seal", async () => {
    project.replace("src/button.js", "Order", "Add to cart");
    expect(await project.json("heal", "approve", id)).toMatchObject({ exit: 0, state: "verified" });
    expect(await project.json("run")).toMatchObject({ verdict: "green", contract: { origin: "seal" } });
  });

  await step("another checkout cannot revert it", async () => {
    project.git("worktree", "add", "-q", "../other");
    const elsewhere = await project.start(["heal", "revert", id, "--force", "--json"], { cwd: "../other" }).done;
    expect(JSON.parse(elsewhere.stdout).error.code).toBe("OTHER_CHECKOUT");
  });

  await step("a forced revert keeps later edits, and moves the seal back", async () => {
    project.write({ [TEST]: `${healed}// later` });
    expect((await project.json("heal", "revert", id)).error.code).toBe("LATER_EDITS");
    const reverted = await project.json("heal", "revert", id, "--force", "--reason", "the rename was a mistake");
    expect(reverted.events.map(({ state }) => state)).toEqual([
      ...["requested", "proposing", "awaiting-review", "verifying", "awaiting-decision"],
      ...["verifying", "verified", "reverted"],
    ]);
    expect(project.read(TEST)).toBe(original);
    expect(fs.readFileSync(reverted.overwritten[0].copy, "utf8")).toBe(`${healed}// later`);
    expect((await project.json("run")).verdict).toBe("red");
    project.write({ [TEST]: healed });
    expect((await project.json("run")).verdict).toBe("breach");
  });

  await step("the label has lapsed, and the audit log has each step", async () => {
    const back = await project.json("clusters", cluster);
    expect(back).toMatchObject({ label: null, suggestion: { label: "maintenance" } });
    expect(back.campaigns.map(({ state }) => state)).toEqual(["reverted", "stale"]);
    expect((await start("--patch", patch)).error).toMatchObject({
      code: "TRIAGE_NEEDED",
      message: expect.stringContaining("passed and came back"),
    });
    const { entries } = await project.json("log", "audit");
    expect(
      entries.filter(({ subject }) => subject === id).map(({ action, actor, reason }) => [action, actor, reason]),
    ).toEqual([
      ["heal revert", "Tester <tester@example.invalid>", "the rename was a mistake"],
      ["heal approve", "Tester <tester@example.invalid>", null],
      ["heal approve", "Tester <tester@example.invalid>", "renamed in the redesign"],
      ["heal propose", "patch proposer", expect.stringContaining(TEST)],
      ["heal start", "Tester <tester@example.invalid>", "maintenance: label"],
    ]);
  });
});

test("the reviewer is warned of a test that checks nothing, and no heal hides a broken neighbour or another edit", async () => {
  const { project, cluster, start } = await triaged({
    "test/words.js": 'export const word = "Buy";\n',
    [TEST]: testFile('import { word } from "./words.js";\ntest("label", () => {\n  assert.equal(label(), word);\n});'),
    "test/other.test.js": testFile(
      'import { word } from "./words.js";\ntest("short", () => assert.equal(word.length, 3));',
    ),
  });
  const swallowing = edit(project, TEST, /assert.equal.*/, "try { $& } catch {}");
  const { stdout } = await project.text("heal", "start", cluster, "--patch", patchOf(project, swallowing));
  expect(stdout).toContain("✓ The trial passed");
  expect(stdout).toMatch(/✗ It weakens the test\n.*button.test.js:6 .* may swallow an error/);
  expect(stdout).toMatch(/✗ It did not fail when the product was broken\n.*stayed green with label returning null/);
  const id = /heal reject (\w+)/.exec(stdout)[1];
  await project.json("triage", cluster, "regression");
  expect((await project.json("heal", "approve", id)).error.code).toBe("HEAL_REGRESSION");
  await project.json("triage", cluster, "maintenance");
  expect((await project.json("heal", "reject", id, "--reason", " ")).error.code).toBe("REASON_MISSING");
  expect((await project.json("heal", "reject", id, "--reason", "checks nothing")).state).toBe("rejected");

  project.write({ "test/words.js": `${project.read("test/words.js")}process.exitCode = 0;\n` });
  const renaming = patchOf(project, edit(project, "test/words.js", "Buy", "Add to cart"));
  const shared = await start("--patch", renaming);
  const applied = await project.json("heal", "approve", shared.id);
  expect(applied.state).toBe("awaiting-decision");
  expect(applied.reason).toMatch(/The heal breaks "short".*\n.*also has edits that are not part of this heal/);
  expect((await project.json("run")).verdict).toBe("breach");
});

test("a flaky test that CI reported is healed here, and verified by repeats that catch a relapse", async () => {
  // The count lies outside the workspace, which every run gets afresh.
  const counter = path.join(scratchFolder(), "count");
  const source = `import fs from "node:fs";
fs.appendFileSync(${JSON.stringify(counter)}, "x");
export const label = () => (fs.readFileSync(${JSON.stringify(counter)}).length === 103 ? "" : "Add to cart");`;
  const project = makeProject({
    ...SHOP,
    "fairgreen.yaml": JSON.stringify({ suites: { unit: { runner: "node", writable: [path.dirname(counter)] } } }),
    "src/button.js": source,
    [TEST]: SHOP[TEST].replace("Buy", "Add to cart"),
  });
  for (const inside of ["", '<failure message="empty"/>']) {
    writeFiles(project.scratch, {
      "ci.xml": `<testsuite><testcase name="label" file="${TEST}">${inside}</testcase></testsuite>`,
    });
    await project.json("import", "../ci.xml", "--commit", "HEAD");
  }
  const [cluster] = (await project.json("clusters")).clusters;
  expect(cluster.suggestion).toEqual({
    label: "flaky",
    evidence: "It has both passed and failed on exactly the same files.",
  });
  await project.json("triage", cluster.id, "flaky");
  const retitling = patchOf(project, edit(project, TEST, 'test("label"', 'test("the label"'));
  const { id } = await project.json("heal", "start", cluster.id, "--patch", retitling);

  fs.writeFileSync(counter, "x".repeat(100));
  const relapse = await project.json("heal", "approve", id);
  expect(relapse).toMatchObject({ state: "awaiting-decision", verification: { repeats: { needed: 14, clean: 2 } } });
  expect(await project.json("heal", "approve", id)).toMatchObject({
    state: "verified",
    reason: "It had failed in 1 of 2 runs. 14 clean runs rule out a failure rate of 19.3% at 95% confidence.",
  });
  expect(fs.readFileSync(counter)).toHaveLength(103 + 14);
});
