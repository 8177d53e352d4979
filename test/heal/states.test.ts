import { expect, test } from "vitest";
import { makeProject } from "../support/project.ts";
import { edit, patchOf, SHOP, TEST, testFile } from "./shop.ts";

test("heals of neighbouring lines are approved together, and each is reverted alone, where it can be reached", async () => {
  const original = testFile(
    'test("one", () => assert.equal(label(), "Buy"));\ntest("two", () => assert.equal(label().length, 3));',
  ).replaceAll("\n", "\r\n");
  const project = makeProject({
    ...SHOP,
    [TEST]: original,
    "test/absent.test.js": testFile('test("does not push", () => assert.ok(!label().includes("Buy")));'),
  });
  const { clusters } = await project.json("run");
  const ids = [];
  for (const [index, change] of [
    ["Buy", "Add to cart"],
    ["3", "11"],
  ].entries()) {
    await project.json("triage", clusters[index].id, "maintenance");
    const patch = patchOf(project, edit(project, TEST, ...change));
    ids.push((await project.json("heal", "start", clusters[index].id, "--patch", patch)).id);
  }
  expect((await project.json("heal", "show", ids[0])).review.deadChecks).toMatchObject([
    { path: "test/absent.test.js", line: 4 },
  ]);
  project.git("switch", "-qc", "healed");
  expect(await project.json("heal", "approve", ...ids)).toMatchObject({
    campaigns: [{ state: "verified" }, { state: "verified" }],
  });
  project.commit();

  project.git("switch", "-q", "main");
  expect((await project.json("heal", "revert", ids[0])).error).toMatchObject({
    code: "HEAL_REMAINS",
    message: expect.stringContaining("remains on healed"),
  });
  project.git("switch", "-q", "healed");
  expect((await project.json("heal", "revert", ids[0])).state).toBe("reverted");
  expect(project.read(TEST)).toBe(original.replace("3", "11"));
  expect(await project.json("run")).toMatchObject({ verdict: "red", tests: { failed: 1 } });

  const revert = (...args) => project.json("heal", "revert", ids[1], ...args);
  project.write({ [TEST]: `${project.read(TEST)}// shown` });
  expect((await revert()).error.message).toContain("+// shown");
  project.write({ [TEST]: `${project.read(TEST)}, and more` });
  expect((await revert("--force")).error.message).toContain("+// shown, and more");
  expect((await revert("--force")).state).toBe("reverted");
  expect(project.read(TEST)).toBe(original);
});

test("a failure on another branch is healed there, and a push before the approval makes the heal stale", async () => {
  const project = makeProject({ ...SHOP, "src/button.js": 'export const label = () => "Buy";\n' });
  const onFeature = (changes) => {
    project.git("switch", "-q", "feature");
    project.write(changes);
    project.commit();
    project.git("switch", "-q", "main");
  };
  project.git("branch", "feature");
  onFeature({ "src/button.js": SHOP["src/button.js"] });
  project.git("switch", "-q", "feature");
  const [cluster] = (await project.json("run")).clusters;
  project.git("switch", "-q", "main");
  await project.json("triage", cluster.id, "maintenance");

  const first = await project.json("heal", "start", cluster.id);
  expect(first).toMatchObject({ state: "awaiting-review", branch: "feature" });
  onFeature({ [TEST]: `// pushed\n${SHOP[TEST]}` });
  expect(await project.json("heal", "approve", first.id)).toMatchObject({ state: "stale", delivery: null });

  const { id } = await project.json("heal", "start", cluster.id);
  const { state, delivery } = await project.json("heal", "approve", id);
  expect([state, project.git("status", "--porcelain")]).toEqual(["verified", ""]);
  expect(project.git("show", `${delivery.branch}:${TEST}`)).toMatch(/^\/\/ pushed.*Add to cart/s);
  project.git("branch", "-f", "feature", delivery.branch);
  expect((await project.json("heal", "revert", id)).error.message).toContain("remains on feature");
});
