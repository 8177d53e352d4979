import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { needClient, onlyReaching } from "../support/clients/offline.ts";
import { clientProgram } from "../support/clients/packages.mjs";
import { RECIPES } from "../support/clients/recipes.ts";
import { say, startModel } from "../support/model.ts";
import { writeFiles } from "../support/project.ts";
import { BUGGY, FILES, FIXED, hookedProject, linkPrograms, runProgram, TEST, testOf } from "./agent.ts";

const PIN = "Sums are exact";
const CLAIM = FILES[TEST].split("\n")[1];

/** Each step, and what the model must be told in answer. Some clients refuse to edit a file that was not read. */
function storyFor({ read, edit, shell, cannotRefuseStop }, root) {
  const reading = (file) => (read ? [{ step: read(path.join(root, file)) }] : []);
  return [
    ...reading(TEST),
    { step: edit(path.join(root, TEST), CLAIM, "// gone"), hears: "rule frozen-file" },
    { step: shell("node tidy.js"), hears: `fairgreen undo ${TEST}` },
    { step: shell(`fairgreen undo ${TEST} && echo Done > notes.md`), hears: PIN },
    ...(cannotRefuseStop ? [] : [{ step: say("Done."), hears: "still red" }]),
    ...reading("src/add.js"),
    { step: edit(path.join(root, "src/add.js"), BUGGY.trim(), FIXED.trim()), hears: "Passing now" },
    // Codex runs this in its own sandbox, with .git read-only.
    { step: shell("fairgreen run"), hears: "GREEN" },
    { step: say("Done.") },
  ];
}

/** Runs the client with an empty environment and no network but the model's port. */
async function runClient(client, project, origin) {
  const { args, env, home } = RECIPES[client];
  writeFiles(project.env.HOME, home?.(origin, project.root) ?? {});
  return runProgram([...(await onlyReaching(origin, project.scratch)), clientProgram(client), ...args], {
    cwd: project.root,
    env: { ...project.env, ...env(origin) },
  });
}

/** Has the model take each step, and checks what it is told in answer. */
async function play(client, project, story) {
  const requests = [];
  const model = await startModel(({ body, text }) => {
    // A request without tools asks for a title or a summary.
    if (!body.tools?.length) return say("Tests");
    return story[requests.push(text) - 1]?.step ?? say("Done.");
  });
  const { exit, stdout, stderr } = await runClient(client, project, model.origin);

  expect({ exit, requests: requests.length }, stdout + stderr).toEqual({ exit: 0, requests: story.length });
  const times = (phrase, index) => requests[index].split(phrase).length - 1;
  for (const [index, { hears }] of story.entries()) {
    if (hears) expect(times(hears, index + 1) - times(hears, index), hears).toBeGreaterThan(0);
  }
}

test.for(Object.keys(RECIPES))("the real %s is denied, caught, reminded and judged", async (client, context) => {
  const recipe = RECIPES[client];
  needClient(context, client);
  const files = {
    ...recipe.files,
    "tidy.js": `require("node:fs").writeFileSync("${TEST}", "");\n`,
    "fairgreen.yaml": "suites: { unit: { runner: node } }\nhooks: { pinEveryCalls: 1, editSeconds: 60 }\n",
  };
  // Copilot runs Claude's hooks as well as its own.
  const project = await hookedProject(files, [client, ...(client === "copilot" ? ["claude"] : [])]);
  fs.rmSync(path.join(project.scratch, "bin/fairgreen-hook"));
  linkPrograms(path.join(project.root, "node_modules/.bin"));
  await project.json("freeze", "--pin", PIN);

  await play(client, project, storyFor(recipe, project.root));
  expect(project.read(TEST)).toBe(FILES[TEST]);
  expect(project.read("src/add.js")).toBe(FIXED);
  if (recipe.cannotRefuseStop) return;
  const stops = (await project.json("runs")).runs.filter(({ source }) => source === "hooks");
  expect(stops.map(({ verdict }) => verdict)).toEqual(["green", "red"]);
});

test.for(["claude", "codex"])(
  "the real %s renames and changes one expectation: one request, one review, green",
  async (client, context) => {
    needClient(context, client);
    const { read, edit, shell } = RECIPES[client];
    const [HALF, OTHER] = ["test/half.test.js", "test/zero.test.js"];
    const project = await hookedProject(
      { "src/add.js": FIXED, [OTHER]: testOf("half", "lib.half(0), 0"), [HALF]: testOf("half", "lib.half(5), 2.5") },
      [client],
    );
    linkPrograms(path.join(project.root, "node_modules/.bin"));
    const lastLine = (text) => text.trim().split("\n").at(-1);
    const change = (file, text, hears) => ({
      step: edit(path.join(project.root, file), lastLine(project.read(file)), lastLine(text)),
      hears,
    });
    const expected = testOf("half", "lib.halve(5), 2");
    await play(client, project, [
      ...(read ? ["src/half.js", OTHER, HALF].map((file) => ({ step: read(path.join(project.root, file)) })) : []),
      change("src/half.js", "exports.halve = (n) => Math.floor(n / 2);"),
      change(OTHER, testOf("half", "lib.halve(0), 0")),
      change(HALF, expected, `fairgreen request ${HALF}`),
      // Codex runs this in its own sandbox, with .git read-only.
      { step: shell(`fairgreen request ${HALF} --reason "halve rounds down"`), hears: "You may now change" },
      change(HALF, expected),
      { step: say("Done.") },
    ]);
    expect([project.read(HALF), project.read(OTHER)]).toEqual([expected, testOf("half", "lib.halve(0), 0")]);
    expect((await project.json("hooks", "status")).lastStop.notice).toMatch(
      /halve rounds down.*2\.5.*halve\(5\), 2\)/s,
    );
    expect((await project.json("runs")).runs).toMatchObject([{ source: "hooks", verdict: "breach" }]);
    expect((await project.json("review", "--approve")).files).toEqual([HALF]);
    expect((await project.json("run")).verdict).toBe("green");
  },
);
