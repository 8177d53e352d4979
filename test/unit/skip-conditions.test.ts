import { expect, test } from "vitest";
import { namesDecidingSkips, namesDefinedBy } from "../../src/judge/skip-conditions.ts";

test.each([
  ['test.skipIf(!ready)("a", () => other());', true],
  ['describe.runIf(lib.ready(1, 2))("a", () => {});', true],
  ['test("a", { skip: !ready && "not yet" }, () => {});', true],
  ['test("a", (t) => {\n  if (!ready) return t.skip();\n});', true],
  ['const on = lib.ready;\n(on ? it : it.skip)("a", () => {});', true],
  ['const ready = lib.ready;\ntest.skip(!ready, "not yet");', true],
  ['@pytest.mark.skipif(\n    not lib.ready,\n    reason="later",\n)', true],
  ['def test_a():\n    if not ready():\n        pytest.skip("later")', true],
  ['if !ready {\n\t\tt.Skip("later")\n\t}', true],
  ['test.skip("ready", () => ready());', false],
  ['test("a", { skip: isSlow && "ready is slow" }, () => ready());', false],
  ['@pytest.mark.skipif(sys.ready, reason="ready")\ndef test_a():\n    assert ready()', false],
  ['const ready = hasDocker();\ntest.skipIf(!ready)("a", () => {});', false],
  ['// if (!ready) t.skip()\ntest("a", () => {});', false],
  ['test("a", () => { if (ready) go(); });\ntest.skip("b", () => {});', false],
  ['if testing.Short() {\n\t\tt.Skip("slow")\n\t}\n\tready()', false],
])("whether `ready` decides a skip in %j", (text, decides) => {
  expect(namesDecidingSkips(text).includes("ready")).toBe(decides);
});

test.each([
  [null, 'const os = require("os");\nexport const ready = false;\n', ["ready"]],
  ["A = 1\ndef ready():\n    return True\n", "A = 1\ndef ready():\n    on = False\n    return on\n", ["ready"]],
  ["module.exports = {\n  a: 1,\n};", "module.exports = {\n  a: 1,\n  ready: false,\n};", ["ready"]],
])("the names that change from %j to %j", (before, after, names) => {
  expect(namesDefinedBy({ path: "a", before, after })).toEqual(names);
});
