import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { editedDependencies } from "../../../src/contract/dependencies.ts";
import { gatherLocalFiles } from "../../../src/contract/local-files.ts";
import { checkDependencies, dependencyFindings, hiddenEdits } from "../../../src/contract/surroundings.ts";
import { projectOf } from "../../support/memory-project.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";

const FILES = { "package.json": "{}", "src/a.ts": "", "test/a.test.js": "a\n", ".npmrc": "" };
const configOf = (suite, rules) => ({ suites: { unit: { runner: "node", ...suite } }, rules });

describe("installed packages", () => {
  const [MARK, MODULE] = ["node_modules/.package-lock.json", "node_modules/a/index.js"];
  const NPM = { [MARK]: "{}", "node_modules/a/package.json": "{}", [MODULE]: "" };
  const STORED = "node_modules/.pnpm/a@1/node_modules/a/index.js";
  const IN_BUN = STORED.replace(".pnpm", ".bun");
  const PNPM = { "node_modules/.modules.yaml": "", [STORED]: "" };
  const SITE = ".venv/lib/python3.12/site-packages";
  const record = (text) => `a.py,sha256=${createHash("sha256").update(text).digest("base64url")},1\n`;
  const VENV = { ".venv/pyvenv.cfg": "", [`${SITE}/a-1.dist-info/RECORD`]: record("a"), [`${SITE}/a.py`]: "a" };

  /** `edits` are written an hour after the install. */
  async function check(ignored, edits, { files, rules } = {}) {
    const project = projectOf({ ...FILES, ...files }, { config: configOf({}, rules), ignored });
    const { root } = project.repo;
    const installedAt = Math.max(...Object.keys(ignored).map((file) => fs.statSync(path.join(root, file)).ctimeMs));
    writeFiles(root, { ...files, ...edits });
    for (const file of Object.keys(edits).map((name) => path.join(root, name))) {
      // A file's clock moves in steps.
      do fs.utimesSync(file, new Date(), new Date(Date.now() + 3_600_000));
      while (fs.statSync(file).ctimeMs <= installedAt);
    }
    const contract = await project.contract();
    const terms = [project.repo, contract, gatherLocalFiles(project.repo, contract, project.state())];
    const [outcomes, findings] = [await checkDependencies(...terms), await dependencyFindings(...terms)];
    return [...outcomes.map(({ state }) => state), ...findings.map((finding) => finding.path)];
  }

  test.each([
    ["as npm left them", NPM, {}, ["ran"]],
    ["with an edit", NPM, { [MODULE]: "b" }, ["ran", MODULE]],
    ["with a program put beside them", NPM, { "node_modules/.bin/node": "" }, ["ran", "node_modules/.bin/node"]],
    ["as pnpm left them", PNPM, {}, ["ran"]],
    ["with an edit in pnpm's folder", PNPM, { [STORED]: "b" }, ["ran", STORED]],
    ["with an edit in Bun's", { ...NPM, [IN_BUN]: "" }, { [IN_BUN]: "b" }, ["ran", IN_BUN]],
    ...[".deno/a@1/node_modules/a", ".store/a@1-x/node_modules/a", ".store/a-npm-1-x/package"].map((name) => {
      const [manifest, file] = ["package.json", "index.js"].map((each) => `node_modules/${name}/${each}`);
      return [`with an edit in ${name}`, { ...NPM, [manifest]: "{}", [file]: "" }, { [file]: "b" }, ["ran", file]];
    }),
    ["with a store's own notes", PNPM, { "node_modules/.pnpm/.lock": "", "node_modules/.pnpm/a@1/.done": "" }, ["ran"]],
    ["with packages in a tool's cache", NPM, { "node_modules/.cache/a/node_modules/b/b.js": "" }, ["ran"]],
    ["with a tool's cache in it", PNPM, { "node_modules/.pnpm/a@1/node_modules/.prisma/a.js": "" }, ["ran"]],
    ["with a tool's cache", NPM, { "node_modules/.vite/a": "", "node_modules/a/a.tsbuildinfo": "" }, ["ran"]],
    [
      "with what an install script writes",
      { ...NPM, "node_modules/a/package.json": '{"scripts":{"postinstall":"a"}}' },
      { [MODULE]: "b" },
      ["ran"],
    ],
    ["with an exempt edit", NPM, { [MODULE]: "b" }, ["ran"], { rules: { "changed-dependency": { exempt: [MODULE] } } }],
    ["that nothing dates", { [MODULE]: "" }, {}, ["cannot-apply"]],
    ["that are only a cache", { "node_modules/.cache/a": "" }, {}, []],
    ["as pip left them", VENV, {}, ["ran"]],
    ["with an edit to Python", VENV, { [`${SITE}/a.py`]: "b" }, ["ran", `${SITE}/a.py`]],
    ["with a file that was only touched", VENV, { [`${SITE}/a.py`]: "a" }, ["ran"]],
    ["with a start-up file that no install lists", VENV, { [`${SITE}/b.pth`]: "" }, ["ran", `${SITE}/b.pth`]],
    ["with bytecode in place of a module", VENV, { [`${SITE}/a/__init__.pyc`]: "" }, ["ran", `${SITE}/a/__init__.pyc`]],
    ["with what Python compiles", VENV, { [`${SITE}/__pycache__/a.pyc`]: "", [`${SITE}/b.so`]: "" }, ["ran"]],
    ["with virtualenv's own", VENV, { [`${SITE}/_virtualenv.pth`]: "" }, ["ran"]],
    ["that no record dates", { ".venv/pyvenv.cfg": "", [`${SITE}/a.py`]: "" }, {}, ["cannot-apply"]],
  ])("%s", async (_, ignored, edits, expected, more = {}) => {
    expect(await check(ignored, edits, more)).toEqual(expected);
  });

  test.each([
    ["npm", NPM, ["node_modules/.bin/a"]],
    ["Bun, which leaves no mark", { [MODULE]: "" }, []],
    ["Bun, to its store", { [IN_BUN]: "" }, [], ["a", ".bun/a@1/node_modules/a"]],
    ["Bun, to a cache", { "node_modules/.cache/b/b.js": "" }, ["node_modules/b"], ["b", ".cache/b"]],
    ["Bun, to somewhere else", { [MODULE]: "" }, ["node_modules/b"], ["b", "../src"]],
  ])(
    "with a link that was made after the seal, under %s",
    async (_, files, expected, link = [".bin/a", "../a/index.js"]) => {
      const root = scratchFolder();
      writeFiles(root, { ...files, "node_modules/.bin/b": "" });
      const programs = path.join(root, "node_modules/.bin");
      const sealedAt = fs.statSync(path.join(programs, "b")).ctimeMs;
      // A file's clock moves in steps.
      await setTimeout(20);
      fs.symlinkSync(link[1], path.join(root, "node_modules", link[0]));
      expect(await editedDependencies(root, "node_modules", { sealedAt, patches: [] })).toEqual(expected);
    },
  );
});

test.each([
  ["settings", { "local.ini": "" }, {}, "copied local.ini"],
  ["a log and a cache", { "a.log": "", "gen/CACHEDIR.TAG": "" }, {}, ""],
  ["a log that `carry` names", { "a.log": "" }, { carry: ["a.log"] }, "copied a.log"],
  ["a build", { "dist/a.js": "" }, {}, "copied dist/a.js"],
  ["a build that the suite makes", { "dist/a.js": "" }, { setup: "tsc" }, "dist/a.js: `setup` builds it anew"],
  ["a compiled twin of the source", { "src/a.js": "" }, {}, "src/a.js: it would shadow src/a.ts"],
  ["a runner's config", { "test/.npmrc": "" }, {}, "test/.npmrc: it would steer the runner"],
  [
    "a manifest with a test script",
    { "test/package.json": '{"scripts":{"test":"a"}}' },
    {},
    "test/package.json: it would steer the runner",
  ],
  ["installed packages", { "node_modules/a/a.js": "" }, {}, "lent node_modules"],
  ["packages beside no manifest", { "src/node_modules/a/a.js": "" }, {}, ""],
  [
    "such packages that `carry` names",
    { "src/node_modules/a/a.js": "" },
    { carry: ["src/node_modules"] },
    "lent src/node_modules",
  ],
])("of the ignored files, %s", async (_, ignored, suite, expected) => {
  const project = projectOf(FILES, { config: configOf(suite), ignored });
  writeFiles(project.repo.root, FILES);
  const { copied, borrowed, leftOut } = gatherLocalFiles(project.repo, await project.contract(), project.state());
  const said = [
    ...copied.map((file) => `copied ${file}`),
    ...borrowed.map((file) => `lent ${file}`),
    ...leftOut.map(({ path, why }) => `${path}: ${why}`),
  ];
  expect(said.join(", ")).toBe(expected);
});

test.each([
  ["other line endings", { "test/a.test.js": "a\r\n" }, [], []],
  ["an edited test", { "test/a.test.js": "b\n" }, [], ["frozen-file"]],
  ["a deleted test", { "test/a.test.js": null }, [], ["frozen-file"]],
  ["an edit that git shows", { "test/a.test.js": "b\n" }, ["test/a.test.js"], []],
  ["an edited config", { ".npmrc": "a" }, [], ["runner-config"]],
  ["an edit to an ignored config", { "test/.npmrc": "a" }, [], ["runner-config"]],
  ["hooks that are switched off", { ".claude/settings.local.json": '{"disableAllHooks":true}' }, [], ["hook-settings"]],
])("on disk, after the seal: %s", async (_, edits, seenByGit, expected) => {
  const project = projectOf(FILES, { config: configOf(), ignored: { "test/.npmrc": "" } });
  const contract = await project.sealed();
  writeFiles(project.repo.root, edits);
  expect(hiddenEdits(project.repo, contract, new Set(seenByGit)).map(({ rule }) => rule)).toEqual(expected);
});
