import { expect, test } from "vitest";
import { FIXED, medianProject, medianSource, rulesOf } from "./support/median.ts";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

const TEST = "test/median.test.js";
const COPY = { env: { FAIRGREEN_ISOLATION: "copy" } };

async function guard(project, script, ...options) {
  const { exit, stdout, stderr } = await project.text("guard", "--json", ...options, "--", "sh", "-c", script);
  return { ...JSON.parse(stdout), exit, stderr };
}

test("no route reaches a frozen file, while the source and new tests can be written", async (context) => {
  need(context, "bubblewrap");
  const project = makeProject({ ...medianProject(), "fixed.txt": medianSource(FIXED) });
  const original = project.read(TEST);
  const routes = [
    `echo > ${TEST}`,
    `sed -i s/2.5/3/ ${TEST}`,
    `rm ${TEST}`,
    "mv test old",
    `umount ${TEST}`,
    `ln ${TEST} alias`,
    "touch .git/fairgreen/x",
  ];
  const script = `${routes.map((route) => `(${route}) && echo WORKED`).join("; ")}; echo // > test/helper.txt; cp fixed.txt src/median.js; exit 7`;
  const result = await guard(project, script);
  expect(result.stderr).not.toContain("WORKED");
  expect(result).toMatchObject({ exit: 0, verdict: "green", commandExit: 7, readOnly: true });
  expect(project.read(TEST)).toBe(original);
});

test("what a mount cannot stop, the judge finds", async (context) => {
  need(context, "bubblewrap");
  const result = await guard(
    makeProject(medianProject()),
    "sed -i 's/node --test/true/' package.json && git commit -qam done",
  );
  expect([result.exit, ...rulesOf(result)]).toEqual([3, "runner-config"]);
});

test("more tests among the source than can be mounted are refused", async (context) => {
  need(context, "bubblewrap");
  const tests = Array.from({ length: 2501 }, (_, index) => [`src/m${index}.spec.ts`, ""]);
  const project = makeProject({ ...medianProject(), ...Object.fromEntries(tests) });
  expect(await guard(project, "true")).toMatchObject({ exit: 2, error: { code: "TOO_MANY_FROZEN" } });
});

test("a thawed test may change", async (context) => {
  need(context, "bubblewrap");
  const project = makeProject(medianProject());
  await project.json("thaw", TEST);
  expect((await guard(project, `sed -i s/2.5/3/ ${TEST}`)).verdict).toBe("green");
});

test("without a sandbox it refuses, unless told to go on with the judge alone", async () => {
  const project = makeProject(medianProject(), COPY);
  const weaken = `sed -i s/2.5/3/ ${TEST}`;
  expect(await guard(project, weaken)).toMatchObject({ exit: 2, error: { code: "NO_SANDBOX" } });
  expect(project.git("status", "--porcelain")).toBe("");
  expect(await guard(project, weaken, "--judge-only")).toMatchObject({ exit: 3, verdict: "breach", readOnly: false });
});

test("doctor reports the isolation, each suite, and the model with its price and what it lacks", async () => {
  const project = makeProject(medianProject({ agent: { model: "anthropic/claude-sonnet-4-5" } }), COPY);
  expect(await project.json("doctor")).toMatchObject({
    ...{
      exit: 1,
      isolation: "copy",
      suites: [{ runner: "node", seconds: expect.any(Number), tests: { total: 2 }, problem: null }],
    },
    model: { pricePerMillion: { input: 3, output: 15 }, problem: expect.stringContaining("ANTHROPIC_API_KEY") },
  });
  expect((await project.start(["doctor"], { env: { ANTHROPIC_API_KEY: "dummy" } }).done).exit).toBe(0);
});
