import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject, ROOT, scratchFolder } from "./support/project.ts";

test("a command starts from its cache, never from that of other code, and without one too", async () => {
  const [caches, installed] = [scratchFolder(), scratchFolder()];
  const names = ["package.json", "dist/fairgreen.js", "dist/cli-reading.cjs"];
  for (const name of names) fs.cpSync(path.join(ROOT, name), path.join(installed, name));
  const command = [process.execPath, path.join(installed, "dist/fairgreen.js")];
  const project = makeProject({}, { command, env: { XDG_CACHE_HOME: caches } });
  const help = async (env) => (await project.start(["--help"], { env }).done).stdout;
  const folder = path.join(caches, "fairgreen-code");
  const kept = () => fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).ino);

  const first = await help();
  const files = kept();
  expect([first, files.length]).toEqual([expect.stringContaining("Exit codes:"), 1]);
  // A cache that V8 had refused would have been written anew.
  expect([await help(), kept()]).toEqual([first, files]);
  expect(await help({ XDG_CACHE_HOME: path.join(installed, "package.json") })).toBe(first);

  const bundle = path.join(installed, "dist/cli-reading.cjs");
  fs.writeFileSync(bundle, fs.readFileSync(bundle, "utf8").replace("Exit codes:", "Exit CODES:"));
  expect(await help()).toContain("Exit CODES:");
});

test("neither a test that may write to the caches nor a guarded command reaches the code cache", async (context) => {
  need(context, "bubblewrap");
  const caches = scratchFolder();
  const plant = `cd ${caches} && touch reached; mv fairgreen-code moved; mkdir -p fairgreen-code; touch fairgreen-code/planted`;
  const unit = { runner: "tap", command: `(${plant}) 2>/dev/null; echo 1..1; echo ok 1`, writable: [caches] };
  const project = makeProject(
    { "fairgreen.yaml": JSON.stringify({ suites: { unit } }) },
    { env: { XDG_CACHE_HOME: caches } },
  );
  for (const args of [["run"], ["guard", "--", "sh", "-c", plant]]) {
    await project.text(...args);
    expect(fs.existsSync(path.join(caches, "reached"))).toBe(true);
    expect(fs.existsSync(path.join(caches, "fairgreen-code/planted"))).toBe(false);
    fs.rmSync(path.join(caches, "reached"));
  }
});
