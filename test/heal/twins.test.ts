import { describe, expect, test } from "vitest";
import { bothEngines } from "../store/engines.ts";
import { makeProject, writeFiles } from "../support/project.ts";
import { edit, patchOf, SHOP, TEST, testFile } from "./shop.ts";

const failure = (name, message) =>
  `<testcase classname="test" name="${name}"><failure message="${message}"/></testcase>`;
const REPORT = `<testsuite>${[
  failure("label", "'Add to cart' == 'Buy'"),
  failure("set aside", "Failed"),
  failure("offline in CI", "connect ECONNREFUSED 127.0.0.1:5432"),
  failure("late in CI", "late"),
].join("")}</testsuite>`;

describe.each(bothEngines())("on $name", ({ open }) => {
  test("a failure in CI and its twin here are one cluster, with one label, history and quarantine", async (context) => {
    const { project } = await open(context, {
      ...SHOP,
      [TEST]: testFile(`test("label", () => assert.equal(label(), "Buy"));
test("set aside", () => assert.equal(label().length, 3));
test("offline in CI", () => assert.equal(typeof label(), "number"));
test("late in CI", () => {});`),
    });
    if (project.env.FAIRGREEN_DATABASE_URL)
      project.env.FAIRGREEN_TOKEN = (await project.json("members", "add", "ada", "--role", "admin")).token;
    writeFiles(project.scratch, { "ci.xml": REPORT });
    const importReport = () => project.json("import", "../ci.xml", "--commit", "HEAD");
    const clusterOf = ({ failures }, name) => failures.find((each) => each.name.endsWith(name)).cluster;

    const first = await importReport();
    const id = clusterOf(first, "label");
    await project.json("triage", id, "maintenance");
    await project.json("quarantine", "set aside", "--until", "2999-01-01", "--reason", "later");
    const here = await project.json("run");
    expect(clusterOf(here, "label")).toBe(id);
    expect(clusterOf(here, "offline in CI")).not.toBe(clusterOf(first, "offline in CI"));
    expect(here.failures.find(({ name }) => name === "set aside")).toHaveProperty("quarantinedUntil");

    const again = await importReport();
    expect(again.failures.map(({ suite, quarantinedUntil }) => [suite, Boolean(quarantinedUntil)])).toEqual(
      [false, true, false, false].map((isExcused) => ["unit", isExcused]),
    );
    expect(await project.json("clusters", id)).toMatchObject({ label: "maintenance", runs: 3, history: { length: 3 } });
    expect((await project.json("clusters", clusterOf(again, "late in CI"))).suggestion.label).toBe("flaky");
  });
});

async function labelledInCi(files, cases) {
  const project = makeProject({ ...SHOP, ...files });
  writeFiles(project.scratch, { "ci.xml": `<testsuite>${cases}</testsuite>` });
  const run = await project.json("import", "../ci.xml");
  const cluster = run.clusters[0].id;
  await project.json("triage", cluster, "maintenance");
  return { project, run, cluster };
}

test("a label on a failure from CI binds a fix of that run", async () => {
  const { project, run } = await labelledInCi({}, failure("label", "'Add to cart' == 'Buy'"));
  expect((await project.json("fix", run.id, "--fixer", "rules")).issues).toMatchObject([{ outcome: "maintenance" }]);
});

test("a heal of a failure from CI runs only the file that the report names", async () => {
  const { project, cluster } = await labelledInCi(
    { "test/a-long.test.js": "await new Promise(() => setInterval(() => {}, 1000));\n" },
    `<testcase name="label" file="${TEST}"><failure message="'Add to cart' == 'Buy'"/></testcase>`,
  );
  const patch = patchOf(project, edit(project, TEST, "Buy", "Add to cart"));
  expect(await project.json("heal", "start", cluster, "--patch", patch)).toMatchObject({
    state: "awaiting-review",
    review: { trial: { state: "passed" } },
  });
});
