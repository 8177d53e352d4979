import { expect, test } from "vitest";
import { effectsOf } from "../../../src/gate/gate.ts";
import { Ground } from "../../../src/gate/ground.ts";
import { foreseeTexts } from "../../../src/hooks/foresee.ts";
import { writeFiles } from "../../support/project.ts";
import { makeGate } from "./make-gate.ts";

const FILE = "src/app.test.js";
const OLD = "add(add)\nadded\nend\n";

const shell = (command) => ({ kind: "shell", command: command.replaceAll("FILE", FILE) });
const edits = (...list) => ({ kind: "edits", edits: list.map((edit) => ({ path: FILE, ...edit })) });
const patch = (...lines) => ({ kind: "patch", patch: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") });
const update = (...lines) => patch(`*** Update File: ${FILE}`, ...lines);
const diff = (...lines) =>
  [`diff --git a/${FILE} b/${FILE}`, "index 1..2", `--- a/${FILE}`, `+++ b/${FILE}`, ...lines].join("\n");
const unified = (...lines) => ({ kind: "patch", patch: diff(...lines) });

test.each([
  [unified("@@ -1 +1,2 @@", " add(add)", "+a", "@@ -3 +4 @@", "-end", "+b"), "add(add)\na\nadded\nb\n"],
  [unified("@@ -9 +9,2 @@", " added", "+a"), "add(add)\nadded\na\nend\n"],
  [unified("@@ -2,0 +3 @@", "+a"), "add(add)\nadded\na\nend\n"],
  [unified("@@ -1 +1 @@", "-absent", "+a"), undefined],
  [unified("@@ -1 +1,2 @@", " add(add)", "+a", "noise", "@@ -3 +3,0 @@", "-end"), undefined],
  [shell(`git apply <<'END'\n${diff("@@ -3 +3,2 @@", " end", "+a")}\nEND`), `${OLD}a\n`],
  [shell(`git apply -R <<'END'\n${diff("@@ -2 +2,2 @@", " added", "+end")}\nEND`), undefined],
  [edits({ text: "all" }), "all"],
  [edits({ old: "add", text: "$&" }), "$&(add)\nadded\nend\n"],
  [edits({ old: "add", text: "x", everywhere: true }, { old: "end\r\n", text: "" }), "x(x)\nxed\n"],
  [edits({ old: "absent", text: "x" }, { old: "end", text: "" }), undefined],
  [edits({}), undefined],
  [update("@@", " added", "+new", "@@", "-end"), "add(add)\nadded\nnew\n"],
  [update("@@ added", "@@", "-end", "+over", "*** End of File"), "add(add)\nadded\nover\n"],
  [update("+more"), `${OLD}more\n`],
  [update("@@", "-absent"), undefined],
  [patch(`*** Add File: ${FILE}`, "+a", "+b"), "a\nb\n"],
  [patch("*** Update File: README.md", `*** Move to: ${FILE}`, "@@", "-x", "+y"), "y\n"],
  [patch(`*** Delete File: ${FILE}`), null],
  [shell("cat >> FILE <<'END'\nmore\nEND\nnpm test | tail"), `${OLD}more\n`],
  [shell("echo a > FILE; echo b | tee -a FILE"), "a\nb\n"],
  [shell("date >> FILE"), undefined],
  [shell("head -1 FILE > copy && mv copy FILE"), undefined],
  [shell("cp README.md FILE"), "x\n"],
  [shell("git mv FILE src/new.test.js"), null],
  [shell("git mv FILE src/new.test.js && mv src/new.test.js FILE"), OLD],
  [shell("sed -i s/add/sum/ FILE"), "sum(add)\nsumed\nend\n"],
  [shell("sed -i -e 's/\\badd\\b/sum/g; s|end|over|' FILE"), "sum(sum)\nadded\nover\n"],
  [shell("sed -i -e s/add/sum/ -e 2d FILE"), undefined],
  [shell("sed -n -i s/add/sum/ FILE"), undefined],
  [shell("echo a >> FILE && rm -r src"), undefined],
])("%j leaves %j", (call, text) => {
  const { root, policy } = makeGate();
  writeFiles(root, { [FILE]: OLD });
  const ground = new Ground(policy);
  const texts = foreseeTexts(effectsOf({ cwd: root, ...call }, ground), ground);
  expect([...texts].filter(([file]) => file === `${root}/${FILE}`).map(([, left]) => left)).toEqual([text]);
});

test("a write that is known to weaken nothing is allowed, and no other beside it", () => {
  const { rule } = makeGate({ harmless: [FILE] });
  expect([`echo >> ${FILE}`, `echo | tee -a ${FILE} tests/conftest.py`].map(rule)).toEqual(["allowed", "frozen-file"]);
});
