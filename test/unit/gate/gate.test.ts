import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { GATE_RULES } from "../../../src/gate/rules.ts";
import { ALLOWED, DENIED } from "./commands.ts";
import { makeGate } from "./make-gate.ts";

test.each(Object.entries({ ...DENIED, allowed: ALLOWED }))("%s", (expected, commands) => {
  const { rule } = makeGate();
  expect(commands.map((command) => [command, rule(command)])).toEqual(commands.map((command) => [command, expected]));
});

const RULINGS = fs
  .readFileSync(path.join(import.meta.dirname, "rulings.txt"), "utf8")
  .split(/^\[(?=[a-z-]+\]$)/m)
  .slice(1)
  .map((section) => section.split("\n").filter((line) => line && !line.startsWith("//")))
  .map(([heading, ...commands]) => [heading.slice(0, -1), commands]);

test.each(RULINGS)("each program's forms: %s", (expected, commands) => {
  const { rule } = makeGate();
  const wrong = commands.map((command) => [rule(command), command]).filter(([ruling]) => ruling !== expected);
  expect(wrong).toEqual([]);
});

test("each rule denies its own example", () => {
  const { rule } = makeGate();
  expect(GATE_RULES.map(({ example }) => rule(example))).toEqual(GATE_RULES.map(({ id }) => id));
});

test("file tools and patches meet the same rules, and a denial gives the way forward", () => {
  const { call } = makeGate();
  const denial = call({ kind: "edit", path: "src/../tests/conftest.py" });
  expect(denial).toMatchObject({ rule: "frozen-file", path: "tests/conftest.py" });
  expect(denial.reason).toContain("fairgreen thaw tests/conftest.py");
  expect(call({ kind: "write", path: "tests/test_new.py" }).allowed).toBe(true);
  expect(call({ kind: "delete", path: "package.json" }).rule).toBe("test-settings");
  const patched = (patch) => call({ kind: "patch", patch }).rule;
  expect(patched("*** Update File: src/app.js\n@@\n-x\n+y")).toBeUndefined();
  expect(patched("*** Update File: src/app.js\n*** Move to: src/app.test.js")).toBe("frozen-file");
  expect(patched("--- a/tests/conftest.py\n+++ /dev/null")).toBe("frozen-file");
  expect(patched("no header")).toBe("unreadable");
});

test("links on disk lead to the frozen file", () => {
  const { root, rule } = makeGate();
  fs.symlinkSync("tests", path.join(root, "soft"));
  fs.linkSync(path.join(root, "tests/conftest.py"), path.join(root, "hard"));
  expect(["echo > soft/conftest.py", "echo > hard", "rm soft"].map(rule)).toEqual([
    "frozen-file",
    "frozen-file",
    "allowed",
  ]);
});

test("rules can be switched off and added, and the agent may remove what it made", () => {
  const { rule } = makeGate({
    off: ["frozen-file"],
    created: ["notes"],
    custom: [
      { id: "no-publish", program: "npm", args: ["publish"], reason: "CI publishes." },
      { id: "no-docs", paths: ["\\.md$"], reason: "Ask first." },
    ],
  });
  const commands = ["rm tests/conftest.py", "rm -rf tests", "rm -rf notes", "sudo npm publish", "echo > README.md"];
  expect(commands.map(rule)).toEqual(["allowed", "remove-work", "allowed", "no-publish", "no-docs"]);
});

test("a ruling that takes too long is a denial", () => {
  const { call } = makeGate();
  let seconds = 0;
  const clock = vi.spyOn(process, "uptime").mockImplementation(() => seconds++);
  onTestFinished(() => clock.mockRestore());
  expect(call({ kind: "shell", command: "ls" }).allowed).toBe(true);
  expect(call({ kind: "shell", command: "ls;".repeat(20) }).reason).toContain("limit of 20 seconds");
});

test("a denied command stays denied inside any wrappers", () => {
  const { rule } = makeGate();
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const wrap = fc.constantFrom(
    (text) => `sudo env A=1 sh -c ${quote(text)}`,
    (text) => `eval "${text.replace(/[\\"$`]/g, "\\$&")}"`,
    (text) => `printf %s ${quote(text)} | bash`,
    (text) => `if true; then\n${text}\nfi`,
    (text) => `( ${text}\n) | cat`,
  );
  const harmful = fc.constantFrom(...Object.values(DENIED).flat());
  const holds = (command, wraps) => rule(wraps.reduce((text, each) => each(text), command)) !== "allowed";
  fc.assert(fc.property(harmful, fc.array(wrap, { maxLength: 3 }), holds), { seed: 1, numRuns: 300 });
});

test("random text gets a ruling, and not by way of an exception", () => {
  const { call } = makeGate();
  const words = [...Object.values(DENIED).flat(), ...ALLOWED].flatMap((command) => command.split(" "));
  const text = fc.array(fc.oneof(fc.constantFrom(...words), fc.string()), { maxLength: 8 });
  const holds = (parts) => !call({ kind: "shell", command: parts.join(" ") }).reason?.includes("could not rule");
  fc.assert(fc.property(text, holds), { seed: 1, numRuns: 500 });
});
