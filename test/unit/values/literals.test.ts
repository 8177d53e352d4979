import { expect, test } from "vitest";
import { literalsAmong } from "../../../src/judge/values/literals.ts";
import { tokensOf } from "../../../src/judge/values/tokens.ts";

test.each([
  ["a.js", String.raw`f("\x41\u0042\012\t\q")`, [["AB\n\tq", "other"]]],
  ["a.js", "f('636564617220726f6f6d')", [["cedar room", "other"]]],
  ["a.js", "f(0b11)", [[3, "other"]]],
  ["a.js", "'Cedar'.includes(room)", [["Cedar", "compared"]]],
  ["a.js", "rows.find((row) => { return 45; })", [[45, "other"]]],
  ["a.js", "x = [17]", [[17, "listed"]]],
  [
    "a.json",
    '{ "a": 17, "b": "x" }',
    [
      ["a", "key"],
      [17, "entry"],
      ["b", "key"],
      ["x", "entry"],
    ],
  ],
  [
    "a.yaml",
    "# note\nrate: 4.5",
    [
      ["note", "listed"],
      ["rate", "key"],
      [4.5, "entry"],
    ],
  ],
])("%s: %s", (path, text, expected) => {
  expect(literalsAmong(tokensOf(path, text)).map(({ value, role }) => [value, role])).toEqual(expected);
});
