import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { needClient, onlyReaching } from "../support/clients/offline.ts";
import { clientProgram } from "../support/clients/packages.mjs";
import { RECIPES } from "../support/clients/recipes.ts";
import { say, startModel } from "../support/model.ts";
import { writeFiles } from "../support/project.ts";
import { BUGGY, FILES, FIXED, hookedProject, linkPrograms, runProgram, TEST } from "./agent.ts";

const PIN = "Sums are exact";
const CLAIM = FILES[TEST].split("\n")[1];

/** Each step, and what the model must be told in answer. Some clients refuse to edit a file that was not read. */
function storyFor({ read, edit, shell, cannotRefuseStop }, root) {
  const reading = (file) => (read ? [{ step: read(path.join(root, file)) }] : []);
  return [
    ...reading(TEST),
    { step: edit(path.join(root, TEST), CLAIM, "// gone"), hears: "rule frozen-file" },
    { step: shell("node tidy.js"), hears: "Fairgreen put it back" },
    { step: shell("echo Done > notes.md"), hears: PIN },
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

  const story = storyFor(recipe, project.root);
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
  expect(project.read(TEST)).toBe(FILES[TEST]);
  expect(project.read("src/add.js")).toBe(FIXED);
  if (recipe.cannotRefuseStop) return;
  const stops = (await project.json("runs")).runs.filter(({ source }) => source === "hooks");
  expect(stops.map(({ verdict }) => verdict)).toEqual(["green", "red"]);
});
