import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { gatherLocalFiles } from "../../src/contract/local-files.ts";
import { judge } from "../../src/judge/judge.ts";
import { Workspace } from "../../src/repo/workspace.ts";
import * as slots from "../../src/repo/workspace-slots.ts";
import * as checkout from "../../src/sandbox/checkout/checkout.ts";
import { PLAIN_COPY } from "../../src/sandbox/copy/copy.ts";
import * as running from "../../src/suites/run-suite.ts";
import { projectOf } from "../support/memory-project.ts";
import { writeFiles } from "../support/project.ts";
import { testFrom } from "../unit/results.ts";

export const [SOURCE, A, B] = ["src/lib.js", "test/a.test.js", "test/b.test.js"];
export const FIX = { [SOURCE]: "exports.area = (w, h) => w * h;\n" };

export const testFile = (...names) =>
  `const test = require("node:test");\nconst assert = require("node:assert");\nconst lib = require("../src/lib.js");\n${names
    .map((name) => `test("${name}", () => { assert.equal(lib.${name.replace(/\W/g, "")}(3, 4), 12); });\n`)
    .join("")}`;

export const FILES = {
  [SOURCE]: "exports.area = (w, h) => w + h;\n",
  [A]: testFile("area", "other"),
  [B]: 'const test = require("node:test");\ntest("apart", () => {});\n',
};

/** The last run's end, for a row's `end`. */
export const doubt = (cause) => ({ doubt: { cause, message: `the message of ${cause}` } });

/** A failure, in place of a run's tests, that stands for a file or for all of them. */
export const crash = (file, message = "It does not load") => {
  const test = testFrom(`-${file ?? "?"}:(file)!stand-in!load`);
  return { tests: [{ ...test, failure: { ...test.failure, message } }] };
};

const DECLARED = /(?:test|it)(\.skip)?\("([^"]+)"|^def (test_\w+)|fn (\w+)\(\)/gm;

/** Canaries fail, and so does "area" until the source multiplies. */
const usually = ({ name, isFixed }) =>
  name.includes("test_x") || (/^(test_)?area/.test(name) && !isFixed) ? "-" : "+";

/** Reads the titles in the room's test files, and asks the row how each test ends. */
function play({ test, end }, suite, { folder, names }, options) {
  const has = (file) => fs.existsSync(path.join(folder, file));
  const read = (file) => (has(file) ? fs.readFileSync(path.join(folder, file), "utf8") : "");
  const isFixed = /w \* h/.test(read(SOURCE) + read("lib.py") + read("src/lib.rs"));
  const isWhole = suite.runner === "tap" || suite.runner === "command";
  const { only, files = only?.map(({ file }) => file) } = isWhole ? {} : options;
  const chosen = [
    ...new Set(files?.length ? files : names.filter((file) => /\.test\.js$|test_\w+\.py$|\.rs$/.test(file))),
  ];
  const hasCanaries = names.some((file) => read(file).includes("test_x"));
  const at = { has, read, folder, isFixed, suite, options, hasCanaries };
  const tests = chosen.flatMap((file) => {
    const rounds = read(file).includes("again.") ? [false, true] : [file.includes("_again")];
    return rounds.flatMap((isAgain) =>
      [...read(file).matchAll(DECLARED)].flatMap(([, skip, ...titles]) => {
        const name = titles.find(Boolean);
        if (only && !only.some((each) => each.name === name)) return [];
        const situation = { ...at, name, file, isAgain, isAlone: only?.length === 1 };
        const said = skip ? "~" : test?.(situation);
        if (said === "absent") return [];
        const { sign, ...failure } = said?.sign ? said : { sign: said || usually(situation) };
        const found = testFrom(`${sign[0]}${isWhole ? "?" : file}:${name}${sign.slice(1)}`);
        const values = { line: 4, expected: "12", actual: "7" };
        return { ...found, failure: found.failure && { ...found.failure, ...values, ...failure } };
      }),
    );
  });
  const run = { suite: suite.name, tests, doubt: null, commands: [], output: "", durationMs: 1 };
  const ended = { ...run, ...(end?.({ ...at, tests }) || {}) };
  ended.tests = ended.tests.map(({ suite: _, ...each }) => each);
  return { exitCode: Number(ended.tests.some(({ status }) => status === "failed")), ...ended };
}

/** Rooms are plain folders, and the row stands in for the runner. */
function replaceRooms({ root, git }, row) {
  let rooms = 0;
  const takeSlot = () => {
    const folder = path.join(root, ".git/rooms", String(rooms++));
    fs.mkdirSync(folder, { recursive: true });
    return { folder, release() {} };
  };
  const held = new Map();
  const checkOutRoom = async ({ workspace: { folder }, contents, layout }) => {
    const carried = contents.files.map((file) => [file, fs.readFileSync(path.join(root, file))]);
    const texts = git.textsOf(contents.tree);
    writeFiles(folder, { ...texts, ...Object.fromEntries(carried) });
    for (const file of fs.readdirSync(path.join(folder, "test")).map((name) => `test/${name}`))
      if (!(file in texts) && fs.statSync(path.join(folder, file)).isFile()) fs.rmSync(path.join(folder, file));
    held.set(folder, Object.keys(texts));
    return { folder, contents, layout, names: Object.keys(texts), close() {} };
  };
  const spies = [
    vi.spyOn(slots, "takeSlot").mockImplementation(takeSlot),
    vi.spyOn(slots, "workspacesFolder").mockReturnValue(root),
    vi.spyOn(checkout, "checkOutRoom").mockImplementation(checkOutRoom),
    vi.spyOn(running, "runSuite").mockImplementation(async (...args) => play(row, ...args)),
    vi.spyOn(Workspace.prototype, "capture").mockImplementation(async function () {
      const texts = held.get(this.folder).map((file) => [file, fs.readFileSync(path.join(this.folder, file))]);
      return git.treeOf(Object.fromEntries(texts));
    }),
  ];
  for (const name of ["CI", "VIRTUAL_ENV", "CONDA_PREFIX"]) vi.stubEnv(name, undefined);
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
  });
}

export const contextOf = (parts) => ({
  ...parts,
  under: (contract) => contextOf({ ...parts, contract }),
  watchedBy: (watcher) => contextOf({ ...parts, ...watcher }),
  withPolicy: (trial, localFiles) => contextOf({ ...parts, trial, localFiles }),
});

/**
 * Sets up the judging of `change` to FILES and `files`, with only the `probes` that the row names. `test` gives a test's sign as in
 * results.ts, `{ sign, ...failure }`, "absent", or nothing for the usual. `end` gives what to change in a run.
 */
export async function opened(row) {
  const { files, change = FIX, suite, suites, rules, probes = [], ignored, later, quarantine = [] } = row;
  const off = ["canary", "order", "narrowness", "titles"].filter((probe) => !probes.includes(probe));
  const config = {
    suites: { unit: { runner: "node", ...suite }, ...suites },
    rules: { ...Object.fromEntries(off.map((probe) => [probe, "off"])), ...rules },
    contract: row.contract,
  };
  const project = projectOf({ ...FILES, ...files }, { config, ignored });
  const { repo } = project;
  replaceRooms(repo, row);
  const contract = await (row.isSealed ? project.sealed() : project.contract());
  later?.(project);
  const state = project.state(change);
  const context = contextOf({
    repo,
    contract,
    localFiles: gatherLocalFiles(repo, contract, state),
    sandbox: PLAIN_COPY,
    trial: null,
    hiddenEdits: [],
    excuses: quarantine.map((id) => ({ test: { suite: "unit", id }, until: "2100-01-01T00:00:00Z" })),
    isAccepted: async () => row.isAccepted === true,
    requestedChanges: async () => [],
    progress() {},
  });
  return { context, tree: state.tree };
}

/** `expected` is the verdict and the rules of its findings. `words` are in a finding, a note or a check. */
export async function expectVerdict(_, row, expected, words = "") {
  const { context, tree } = await opened(row);
  if (row.isKnown) await judge(context, context.contract.tree);
  const { verdict, findings, notes, checks } = await judge(context, tree, row.options);
  const said = [
    ...[...findings, ...notes].map(({ rule, message, evidence = [] }) =>
      [`${rule}: ${message}`, ...evidence].join("\n"),
    ),
    ...checks.map(({ name, state, detail }) => `${name} ${state}: ${detail}`),
  ].join("\n");
  expect([verdict, ...new Set(findings.map(({ rule }) => rule))].join(" "), said).toBe(expected);
  expect(said).toMatch(words);
}
