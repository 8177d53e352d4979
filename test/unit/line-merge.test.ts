import { expect, test } from "vitest";
import { holdsChange, mergeChange } from "../../src/heal/line-merge.ts";

const file = (lines, ending = "\n") => lines && Buffer.from([...lines].map((line) => line + ending).join(""));
const change = (before, after) => ({ before: file(before), after: file(after) });

test.for([
  ["lines far apart", "Abcde", "abcdE", "AbcdE"],
  ["lines next to each other", "Abcde", "aBcde", "ABcde"],
  ["the same change on both sides", "aBcde", "aBCde", "aBCde"],
  ["below an insertion", "axxbcde", "abcDe", "axxbcDe"],
  ["below a removal", "ade", "abcdxe", "adxe"],
  ["one line changed in two ways", "aXcde", "aYcde", undefined],
  ["two insertions at one place", "axbcde", "aybcde", undefined],
  ["a line that the other side removed", "ae", "abCde", undefined],
])("merging %s", ([, ours, theirs, merged]) => {
  expect(mergeChange(file(ours), change("abcde", theirs))).toEqual(file(merged));
});

test("a merged line takes the line ending of the file", () => {
  expect(mergeChange(file("Abc", "\r\n"), change("abc", "abCd"))).toEqual(file("AbCd", "\r\n"));
});

test("a picture or a new file is taken whole, or not at all", () => {
  const [old, now, other] = ["\0a\nb", "\0A\nb", "\0a\nB"].map((text) => Buffer.from(text));
  expect([old, other].map((content) => mergeChange(content, { before: old, after: now }))).toEqual([now, undefined]);
  expect([null, file("b")].map((content) => mergeChange(content, change(null, "a")))).toEqual([file("a"), undefined]);
});

test("a file holds a change whatever else was done to it", () => {
  const held = ["aBc", "xaBC", "abc", "aXc"].map((lines) => holdsChange(file(lines), change("abc", "aBc")));
  expect(held).toEqual([true, true, false, false]);
});
