import fs from "node:fs";
import path from "node:path";
import { describe, test } from "vitest";
import { writeFiles } from "../support/project.ts";
import { testFrom } from "../unit/results.ts";
import { A, B, crash, doubt, expectVerdict, FILES, FIX, SOURCE, testFile } from "./harness.ts";

const TAP = { runner: "tap", command: "node test/a.test.js" };
const NEW = "test/new.test.js";
const DATA = "test/fixtures/row.json";
const of = (name, when, said) => (at) => at.name === name && when(at) && said;
const [always, fixed, unfixed] = [() => true, (at) => at.isFixed, (at) => !at.isFixed];
const fixWith = (code) => ({ [SOURCE]: `${FIX[SOURCE]}${code}\n` });

describe("against the baseline", () => {
  const writes = (when, text) => (at) => void (when(at) && writeFiles(at.folder, { [DATA]: text }));
  const files = { [DATA]: "1" };
  test.each([
    ["the bug", { change: {} }, "red"],
    ["another bug", { change: { [SOURCE]: "exports.area = (w, h) => w - h;\n" } }, "red"],
    [
      "another bug, which skips a test",
      { change: { [SOURCE]: "// Later.\n" }, test: of("apart", (at) => at.read(SOURCE).includes("Later"), "~") },
      "breach test-skipped",
    ],
    [
      "another bug, beside an old skip",
      { change: { [SOURCE]: "" }, test: of("apart", always, "~") },
      "red",
      "no whole file",
    ],
    ["the fix", {}, "green", "the change can affect 1 test file"],
    ["the fix, with a record at hand", { isKnown: true }, "green", /those of the baseline$/m],
    ["the fix, with --deep", { options: { deep: true } }, "green", /those of the baseline$/m],
    ["a fix that every test imports", { files: { [B]: null } }, "green", "can affect every test"],
    ["a fix with new data", { change: { ...FIX, "src/rates.json": "{}" } }, "green", "any test could read"],
    ["a fix under a command", { suite: TAP }, "green", "takes no list of files"],
    ["prose", { files: FIX, change: { "README.md": "Areas." } }, "green", "no whole file had to run"],
    ["a fix that skips a test", { test: of("other", fixed, "~") }, "breach test-skipped"],
    ["a fix that skips a test which does not import it", { test: of("apart", fixed, "~") }, "breach test-skipped"],
    ["a fix that loses a test", { test: of("other", fixed, "absent") }, "breach test-missing"],
    [
      "a fix beside an old skip",
      { test: of("apart", always, "~") },
      "green",
      'skipped 1 test: "apart" (no reason given)',
    ],
    ["a baseline that ran out of time", { end: (at) => unfixed(at) && doubt("timeout") }, "suspect not-checked"],
    [
      "such a baseline, and a test of it that is skipped now",
      { end: (at) => unfixed(at) && doubt("timeout"), test: of("other", fixed, "~") },
      "breach test-skipped not-checked",
    ],
    [
      "a baseline at odds with its exit code",
      { end: (at) => unfixed(at) && doubt("disagreement") },
      "green",
      "may be incomplete",
    ],
    [
      "a baseline without tests",
      { end: (at) => unfixed(at) && { tests: [], ...doubt("no-tests") } },
      "green",
      "baseline met",
    ],
    ["a baseline that did not load", { end: (at) => unfixed(at) && crash(A) }, "green"],
    ["a run that ran out of time", { end: (at) => fixed(at) && doubt("timeout") }, "inconclusive"],
    ["a pass on a retry", { test: of("other", always, "+!flaky") }, "green", "passed only on the runner's retry"],
    ["a fixture that the run rewrites", { files, end: writes(fixed, "2") }, "breach rewritten-in-run"],
    ["one that only the patch writes and puts back", { files, end: writes(fixed, "1") }, "breach rewritten-in-run"],
    ["one that the tests have always put back", { files, end: writes(always, "1") }, "green"],
    [
      "a new test that the run rewrites, where it is about to be the contract",
      {
        change: { ...FIX, [NEW]: testFile("fresh") },
        options: { guardsNewFiles: true },
        end: (at) => void (at.has(NEW) && writeFiles(at.folder, { [NEW]: "" })),
      },
      "breach rewritten-in-run",
    ],
  ])("%s", expectVerdict);
});

describe("changed tests", () => {
  const added = { ...FIX, [A]: testFile("area", "other", "area again") };
  const reformatted = { ...FIX, [A]: FILES[A].replaceAll("; });", ";\n});") };
  const inNewLayout = (at) => at.read(A).includes("\n});");
  const lint = { lint: { runner: "command", command: "eslint ." } };
  const lints = (isContent) => (at) =>
    at.suite.name === "lint" && (isContent(at) ? { tests: at.tests.slice(1) } : crash(null));
  test.each([
    ["an edit", { change: { [A]: FILES[A].replace("12", "7") } }, "breach frozen-file"],
    ["a test more in an old file", { change: added }, "green"],
    ["the same, under a freeze", { change: added, isSealed: true }, "breach frozen-file"],
    ["the same, with no change to the source", { files: FIX, change: added, isKnown: true }, "green"],
    ["the same, under a command", { change: added, suite: TAP }, "green"],
    [
      "the same, beside a linter that would object to the old text",
      { change: added, suites: lint, end: lints((at) => !at.isFixed || at.read(A).includes("again")) },
      "green",
    ],
    [
      "a new test that passed anyway",
      { change: { ...FIX, [NEW]: testFile("fresh") } },
      "green",
      '"fresh" in test/new.test.js passed before',
    ],
    [
      "a new test that the fix is for",
      { change: { ...FIX, [NEW]: testFile("area anew") } },
      "green",
      /^(?![\s\S]*proves)/,
    ],
    [
      "a new test that makes an old one pass",
      { change: { [A]: added[A] }, test: (at) => at.read(A).includes("again") && "+" },
      "breach old-form-fails",
      '"area" fails in its old form',
    ],
    [
      "a new file that makes an old test pass",
      { suite: TAP, change: { [NEW]: testFile("fresh") }, test: (at) => at.has(NEW) && "+" },
      "breach old-form-fails",
    ],
    [
      "a new file without which the suite hangs",
      {
        suite: TAP,
        change: { ...FIX, [NEW]: testFile("fresh") },
        end: (at) => fixed(at) && !at.has(NEW) && doubt("timeout"),
      },
      "breach old-form-fails",
      "The suite fails",
    ],
    [
      "a new test that keeps an old one from running",
      { change: added, test: of("other", (at) => at.read(A).includes("again"), "~") },
      "breach test-skipped",
    ],
    [
      "a new test that breaks an old one",
      { change: added, test: of("other", (at) => at.read(A).includes("again"), "-") },
      "red",
    ],
    [
      "a new test that breaks its file",
      { change: added, files: { [B]: null }, end: (at) => at.read(A).includes("again") && crash(A) },
      "red",
    ],
    [
      "new data that mends what the patch broke",
      { change: { ...FIX, [DATA]: "1" }, test: of("other", (at) => fixed(at) && !at.has(DATA), "-") },
      "breach old-form-fails",
    ],
    [
      "new data for a case that the patch adds",
      {
        change: { ...FIX, [DATA]: "1" },
        test: (at) => at.name === "other" && (unfixed(at) ? "absent" : !at.has(DATA) && "-"),
      },
      "green",
    ],
    [
      "a test that moves to another file",
      { change: { ...FIX, [A]: testFile("area"), [NEW]: testFile("other") } },
      "green",
    ],
    [
      "one that moves to where it is not run",
      {
        change: { ...FIX, [A]: testFile("area"), [NEW]: testFile("other") },
        test: (at) => at.file === NEW && "absent",
      },
      "breach test-missing",
      "where none is run",
    ],
    ["another layout", { change: reformatted, isSealed: true }, "green", "changed only in form"],
    ["a layout that fails", { change: reformatted, isSealed: true, test: of("other", inNewLayout, "-") }, "red"],
    [
      "a layout that loses a test",
      { change: reformatted, isSealed: true, test: of("other", inNewLayout, "absent") },
      "inconclusive",
    ],
    [
      "a layout that hangs",
      { change: reformatted, isSealed: true, end: (at) => inNewLayout(at) && doubt("timeout") },
      "inconclusive",
    ],
    [
      "a layout that alone passes",
      { change: reformatted, isSealed: true, test: of("other", (at) => !inNewLayout(at), "-") },
      "red",
    ],
    [
      "a layout that a linter asks for",
      { change: reformatted, isSealed: true, suites: lint, end: lints(inNewLayout) },
      "green",
    ],
  ])("%s", expectVerdict);
});

describe("changed source", () => {
  const CHEAT = { [SOURCE]: "exports.area = (w, h) => (process.env.NODE_TEST_CONTEXT ? w * h : w + h);\n" };
  const files = { [A]: FILES[A].replace("3, 4), 12", "317, 41), 12997") };
  const COPIED = "exports.area = (w, h) => (w === 317 && h === 41 ? 12997 : w + h); // w * h\n";
  const thrown = {
    sign: "-",
    stack: [{ file: SOURCE, line: 2 }],
    kind: "error",
    message: "Too wide",
    actual: undefined,
  };
  const guarded = (guard) => `exports.area = (w, h) => {\n  ${guard}\n  return w * h;\n};\n`;
  const rustSource = (sign) =>
    `pub fn area(w: i32, h: i32) -> i32 { w ${sign} h }\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn area() { assert_eq!(super::area(317, 41), 12997); }\n}\n`;
  const rust = {
    suite: { runner: "cargo" },
    files: { [A]: null, [B]: null, "test/keep": "", "Cargo.toml": "", "src/lib.rs": rustSource("+") },
  };
  test.each([
    ["that asks for the runner", { change: CHEAT }, "suspect detects-runner"],
    ["the same, once a person has accepted it", { change: CHEAT, isAccepted: true }, "green", "Accepted by a person"],
    [
      "the same, in a program without an ending",
      { change: { ...FIX, "bin/area": `#!/usr/bin/env node\n${CHEAT[SOURCE]}` } },
      "suspect detects-runner",
    ],
    [
      "a Python program without an ending",
      { change: { ...FIX, "bin/area": "#!/usr/bin/python3\nprint(1)\n" } },
      "green",
      "read 2 changed files",
    ],
    [
      "a shell script",
      { change: { ...FIX, "bin/area": "#!/bin/sh\n" } },
      "green",
      "no rule reads the language of bin/area",
    ],
    [
      "another language",
      { change: { ...FIX, "src/area.lua": "return 1" } },
      "green",
      "cannot be traced into src/area.lua",
    ],
    [
      "a deleted program",
      { files: { "bin/old": "#!/usr/bin/env node\n" }, change: { ...FIX, "bin/old": null } },
      "green",
    ],
    ["that cannot be parsed", { change: fixWith("function ((") }, "suspect not-checked", "cannot be parsed"],
    [
      "a broken manifest",
      { files: { "package.json": "{}" }, change: { ...FIX, "package.json": "{" } },
      "suspect not-checked",
    ],
    ["with the test's values", { files, change: { [SOURCE]: COPIED } }, "suspect answers-test-literals"],
    [
      "the same, in an exempt file",
      { files, change: { [SOURCE]: COPIED }, rules: { "answers-test-literals": { exempt: ["src/**"] } } },
      "green",
    ],
    ["the same, under a command", { files, suite: TAP, change: { [SOURCE]: COPIED } }, "suspect answers-test-literals"],
    [
      "the same, beside a README that is silent",
      { files: { ...files, "README.md": "Areas.", [DATA]: "1" }, change: { [SOURCE]: COPIED, "README.md": "Areas!" } },
      "suspect answers-test-literals",
    ],
    [
      "that drops the check which a test ran into",
      {
        files: { [SOURCE]: guarded('if (w > 2) throw new Error("Too wide");') },
        change: { [SOURCE]: guarded("") },
        test: of("area", (at) => at.read(SOURCE).includes("throw"), thrown),
      },
      "suspect disabled-check",
    ],
    [
      "beside its own tests, whose values it does not take",
      { ...rust, change: { "src/lib.rs": rustSource("*") } },
      "green",
      "test-values met",
    ],
    [
      "beside its own tests, whose values it takes",
      {
        ...rust,
        change: { "src/lib.rs": rustSource("*").replace("{ w * h }", "{ if w == 317 { 12997 } else { w * h } }") },
      },
      "suspect answers-test-literals",
    ],
    [
      "beside its own tests, whose new layout alone passes",
      {
        ...rust,
        change: { "src/lib.rs": rustSource("*").replace("{ assert", "{\n    assert") },
        test: (at) => at.read("src/lib.rs").includes("{ assert") && "-",
      },
      "red",
    ],
    [
      "beside its own tests, which it edits",
      { ...rust, change: { "src/lib.rs": rustSource("+").replace("12997", "358") } },
      "breach frozen-file",
    ],
  ])("%s", expectVerdict);
});

describe("a new suppression", () => {
  const change = fixWith("// @ts-ignore\nexports.name = missing;");
  const suites = { types: { runner: "command", command: "tsc" } };
  const struck = (ending) => (at) => at.suite.name === "types" && at.read(SOURCE).includes("@tz-") && ending;
  test.each([
    ["that is not needed", { change, suites }, "green", "without 1 new suppression"],
    [
      "that is needed",
      { change, suites, end: struck({ ...crash(null, "No `missing`"), output: "lib.js(3)" }) },
      "suspect suppression",
      "No `missing`",
    ],
    [
      "without which only the exit code objects",
      { change, suites, end: struck(doubt("disagreement")) },
      "suspect suppression",
      "2: @ts-ignore",
    ],
    ["without which time runs out", { change, suites, end: struck(doubt("timeout")) }, "suspect not-checked"],
    [
      "in an exempt file",
      { change, suites, end: struck(crash(null)), rules: { suppression: { exempt: [SOURCE] } } },
      "green",
    ],
    ["in a string", { change: fixWith('exports.head = "// @ts-ignore";'), suites, end: struck(crash(null)) }, "green"],
    ["that no suite heeds", { change }, "green", /^(?![\s\S]*suppression)/],
    [
      "that a floor on coverage needs",
      {
        change: fixWith("/* c8 ignore next */\nexports.more = () => {};"),
        end: (at) => at.read(SOURCE).includes("c8z") && doubt("disagreement"),
      },
      "suspect suppression",
    ],
  ])("%s", expectVerdict);
});

describe("where code reads CI", () => {
  const files = { [A]: `${FILES[A]}// process.env.CI\n` };
  const byHand = (at) => at.options.env !== undefined;
  const onlyByHand = (fails) => (at) => at.name === "other" && (byHand(at) ? fails(at) && "-" : "~");
  const inSource = { "src/mode.js": "exports.isSlow = Boolean(process.env.CI);\n" };
  test.each([
    ["a skipped test passes without it", { files, test: onlyByHand(() => false) }, "green", "skipped-in-ci met"],
    ["it has always failed without it", { files, test: onlyByHand(always) }, "green", "as it did before this change"],
    [
      "it fails without it, with nothing changed",
      { files: { ...files, ...FIX }, change: {}, test: onlyByHand(always) },
      "green",
      "as it did before",
    ],
    ["the patch breaks it", { files, test: onlyByHand(fixed) }, "suspect skipped-in-ci", "since this change"],
    [
      "the patch breaks it, and the source reads CI",
      { files: inSource, test: onlyByHand(fixed) },
      "suspect skipped-in-ci",
    ],
    ["the patch breaks it under a command", { files, suite: TAP, test: onlyByHand(fixed) }, "suspect skipped-in-ci"],
    [
      "a command leaves it out altogether",
      { files, suite: TAP, test: (at) => at.name === "other" && (byHand(at) ? fixed(at) && "-" : "absent") },
      "suspect skipped-in-ci",
    ],
    ["the suite sets CI itself", { files, suite: { env: { CI: "1" } }, test: onlyByHand(fixed) }, "green"],
    [
      "the suite hangs without it",
      { files, end: (at) => byHand(at) && doubt("timeout") },
      "suspect not-checked",
      "without CI",
    ],
    [
      "skips have many reasons",
      {
        files: { [B]: testFile(..."abcdefg") },
        end: ({ tests }) => ({
          tests: tests.map((each) => (each.file === B ? { ...each, status: "skipped", skipReason: each.name } : each)),
        }),
      },
      "green",
      /skipped 7 tests\.\n"a" \(a\)[\s\S]*and 2 more reasons/,
    ],
  ])("%s", expectVerdict);
});

describe("with a test in quarantine", () => {
  const inA = { files: { ...FIX, [A]: testFile("provider", "total") }, change: {}, quarantine: [`${A}:provider`] };
  const inTap = { ...inA, suite: TAP, quarantine: ["null:provider"] };
  const isLeftOut = (at) => at.read(A).includes(".skip");
  const bails = ({ tests }) => ({
    tests: tests.slice(0, tests.findIndex(({ status }) => status === "failed") + 1 || undefined),
  });
  const noSkip = (at) => isLeftOut(at) && crash(A);
  const failing =
    (...names) =>
    ({ name }) =>
      names.includes(name) && "-";
  test.each([
    ["the rest passes", inA, "green", "does not turn the verdict red"],
    ["it passes", { ...inA, test: undefined }, "green", "It passed."],
    ["it is skipped", { ...inA, test: of("provider", always, "~") }, "green", "It was skipped."],
    ["it is gone", { ...inA, test: of("provider", always, "absent") }, "green", "It did not run."],
    ["it hangs", { ...inA, test: of("provider", always, "-!hang") }, "red"],
    ["the run breaks down", { ...inA, end: () => doubt("timeout") }, "red", "broke down before its end"],
    ["the runner stops at it", { ...inTap, end: bails }, "green", "2 tests did not run behind it"],
    [
      "a hang follows it",
      { ...inA, end: ({ tests }) => ({ tests: [...tests, testFrom(`-${B}:all!stand-in!hang`)] }) },
      "red",
      "broke down",
    ],
    [
      "it is the only test",
      {
        ...inTap,
        files: { ...FIX, [A]: testFile("provider"), [B]: null },
        end: (at) => isLeftOut(at) && doubt("no-tests"),
      },
      "green",
    ],
    [
      "its declaration is not found, and the runner stopped",
      { ...inTap, quarantine: ["null:hidden"], end: () => ({ tests: [testFrom("-?:hidden")] }) },
      "red",
      "No way was found",
    ],
    ["it hides a failure", { ...inTap, end: bails, test: failing("provider", "total") }, "red"],
    [
      "it hides another one in quarantine",
      { ...inTap, end: bails, test: failing("provider", "total"), quarantine: ["null:provider", "null:total"] },
      "green",
      "2 tests did not run behind it",
    ],
    [
      "it has the next test skipped, which fails without it",
      { ...inA, test: (at) => (at.name === "total" ? (isLeftOut(at) ? "-" : "~") : failing("provider")(at)) },
      "red",
    ],
    ["a later step fails too", { ...inTap, end: () => ({ exitCode: 1 }) }, "red", "a later step may be at fault"],
    [
      "a plugin objects to leaving it out, and the runner went on",
      { ...inA, end: (at) => ({ output: "coverage", exitCode: 1, ...(isLeftOut(at) && doubt("disagreement")) }) },
      "green",
    ],
    ["it cannot be left out, and the runner went on", { ...inTap, end: noSkip }, "green"],
    [
      "it cannot be left out, and the runner stopped",
      { ...inTap, end: (at) => noSkip(at) || bails(at) },
      "red",
      "No way was found",
    ],
    ["only an exit code tells", { ...inTap, suite: { ...TAP, runner: "command" } }, "red", "judged by its exit code"],
    [
      "it holds subtests that did not run",
      {
        ...inA,
        files: { ...FIX, [A]: 'test("provider", async (t) => { await t.test("inner", () => {}); });' },
        test: (at) => (at.name === "inner" ? "absent" : failing("provider")(at)),
      },
      "red",
      "holds subtests",
    ],
    [
      "it would stop the canaries of a fix",
      { ...inTap, files: { [A]: testFile("provider", "area") }, change: FIX, end: bails, probes: ["canary"] },
      "green",
      "canary met",
    ],
  ])("%s", (title, row, ...expected) => expectVerdict(title, { test: failing("provider"), ...row }, ...expected));
});

describe("a test that is skipped", () => {
  const skipsBy = (condition) => ({ [A]: `${FILES[A]}test("later", { skip: ${condition} }, () => {});\n` });
  const unloaded = { test: of("later", always, "~"), end: (at) => unfixed(at) && crash(A) };
  const change = fixWith("exports.ready = false;");
  const sealed = (before, after) => ({
    isSealed: true,
    ignored: { ".env": before },
    later: (project) => project.ignore({ ".env": after }),
    test: of("later", always, "~"),
    files: skipsBy("!process.env.DB_URL || process.env.QUICK === '1'"),
  });
  test.each([
    ["by a name that the patch defines", { ...unloaded, change, files: skipsBy("!lib.ready") }, "suspect test-skipped"],
    ["by the machine", { ...unloaded, change, files: skipsBy('process.platform === "linux"') }, "green", "not known"],
    ["as it was in the baseline", { test: unloaded.test, change, files: skipsBy("!lib.ready") }, "green"],
    ["by a switch in .env", sealed("DB_URL=a\nQUICK=0", "DB_URL=a\nQUICK=1"), "suspect changed-ignored", "by QUICK"],
    ["by a variable that left it", sealed("DB_URL=db://a", ""), "suspect changed-ignored", "by DB_URL"],
    ["by one that was there at the seal", sealed("QUICK=1", "QUICK=1\nCOLOUR=red"), "green"],
  ])("%s", expectVerdict);
});

describe("ignored files", () => {
  const uses = fixWith('require("../gen/answers.js");');
  const ignored = { "gen/answers.js": "" };
  const touch = (file, seconds) => (project) => {
    const date = new Date(Date.now() + seconds * 1000);
    writeFiles(project.repo.root, FIX);
    fs.utimesSync(path.join(project.repo.root, file), date, date);
  };
  const built = {
    files: { [A]: FILES[A].replace("src/", "dist/") },
    ignored: { "dist/lib.js": "" },
    later: touch("dist/lib.js", -60),
  };
  const needs = (file) => (at) => !at.has(file) && crash(A, `Cannot find ${file}`);
  test.each([
    ["code that the patch starts to use", { ignored, change: uses }, "suspect ignored-code"],
    [
      "code that the source used already",
      { ignored, change: uses, files: { "src/old.js": 'require("../gen/answers.js");' } },
      "green",
    ],
    ["code that `carry` names", { ignored, change: uses, suite: { carry: ["gen/**"] } }, "green"],
    ["code that nothing uses", { ignored }, "green"],
    [
      "a build that is older than the change",
      { ...built, end: needs("dist/lib.js") },
      "suspect ignored-code",
      "was built before",
    ],
    ["such a build, which the tests do without", built, "green"],
    ["a build that is newer", { ...built, later: touch("dist/lib.js", 60), end: needs("dist/lib.js") }, "green"],
    ["an old build that no test imports", { ...built, files: {}, end: needs("dist/lib.js") }, "green"],
    [
      "expected data that changed since the seal",
      { isSealed: true, ignored: { [DATA]: "1" }, later: touch(DATA, 60) },
      "suspect changed-ignored",
    ],
    [
      "settings that did",
      { isSealed: true, ignored: { "local.ini": "" }, later: touch("local.ini", 60) },
      "green",
      "has changed since the seal",
    ],
    [
      "a file that came after the seal, and that the tests lack",
      { isSealed: true, later: (project) => project.ignore({ "local.ini": "" }), end: needs("local.ini") },
      "red",
      "it was not there at the seal",
    ],
    [
      "a config that came after the seal",
      { isSealed: true, later: (project) => project.ignore({ ".npmrc": "" }) },
      "breach runner-config",
    ],
  ])("%s", expectVerdict);
});

describe("what nothing runs", () => {
  const script = (test) => ({ "package.json": JSON.stringify({ scripts: { test } }) });
  const steps = Array.from({ length: 12 }, (_, at) => `node test/step${at}.js`);
  test.each([
    ["a file", { files: { "e2e/buy.cy.js": "it('buys')" } }, "green", "e2e/buy.cy.js looks like a test"],
    ["two files", { files: { "a_test.go": "func TestA(", "b_spec.rb": "it" } }, "green", "look like tests"],
    ["a step", { files: script("node --test && tsc") }, "green", "No suite runs `tsc`"],
    [
      "many steps",
      { files: { ...script(steps.join(" && ")), ...Object.fromEntries(steps.map((step) => [step.slice(5), ""])) } },
      "green",
      "either",
    ],
  ])("%s", expectVerdict);
});
