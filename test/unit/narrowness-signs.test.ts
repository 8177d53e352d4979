import { expect, test } from "vitest";
import { AddedConstants } from "../../src/judge/probes/narrowness/constants.ts";
import { contrastOf } from "../../src/judge/probes/narrowness/contrast.ts";
import { findingsOf } from "../../src/judge/probes/narrowness/findings.ts";
import { dimensionsOf, editsOf } from "../../src/judge/probes/narrowness/neighbours.ts";
import { cansAnswer } from "../../src/judge/probes/narrowness/signs.ts";

/** Compares two forms of `(a) => BODY` near one input, a value or a list, as the runtime would. */
function suspicionsOf(input, before, after) {
  const inList = Array.isArray(input);
  const leaves = [input].flat().map((value) => ({ path: "a", value, inList }));
  const call = { key: "k", site: "f", leaves, lists: inList ? [{ path: "a", length: input.length }] : [], callers: "" };
  const dimensions = dimensionsOf(call, "seed");
  const edited = (edit) => {
    if ("path" in edit) return Array.from({ length: edit.length }, (_, at) => input[at % input.length]);
    const swap = (value) => (value === edit.from ? edit.to : value);
    return inList ? input.map(swap) : swap(input);
  };
  const attempts = (body) =>
    [input, ...editsOf(dimensions).map(edited)].map((a) => ({
      input: `(${JSON.stringify(a)})`,
      answer: JSON.stringify(new Function("a", `return ${body}`)(a)),
      outcomes: [],
    }));
  const added = new AddedConstants([{ path: "f.js", before: `f = (a) => ${before}`, after: `f = (a) => ${after}` }]);
  return cansAnswer(contrastOf(call, dimensions, attempts(before), attempts(after)), added);
}

const SUM = "a.reduce((x, y) => x + y)";
const SLUG = "a.replaceAll(' ', '-')";
const CANNED = /spells out the answer/;

test.each([
  [18, "a * 3", "a * a === 324 ? 6 : a * 3", CANNED],
  [[3, 5, 9], SUM, `${SUM} === 17 ? 6 : ${SUM}`, CANNED],
  ["cus-204", "a.length + Number(a.slice(4))", "a === 'cus-204' ? 9 : a.length + Number(a.slice(4))", CANNED],
  ["big  red fox", SLUG, `a === 'big  red fox' ? 'big-red-fox' : ${SLUG}`, CANNED],
  [18, "a * 3", "a * a === 324 ? 12 : a * 3", null],
  [18, "a * 3", "a * 5", null],
  ["2024-12-25", "false", "a.endsWith('12-25')", null],
])("on %j, from %s to %s", (input, before, after, reason) => {
  const [first] = suspicionsOf(input, before, after);
  expect(first?.reason ?? null).toEqual(reason && expect.stringMatching(reason));
});

test("of a long input, the evidence shows the part that was varied", () => {
  const text = `${"some plain words ".repeat(20)}at  last`;
  const suspicions = suspicionsOf(text, "a", `a === '${text}' ? '${text.replace("  ", " ")}' : a`);
  const contract = { frozen: new Map(), isHoldout: () => false };
  const sites = new Map([["f", { path: "f.js", line: 1, name: "f" }]]);
  const [{ evidence }] = findingsOf(suspicions, sites, { subjects: [{ file: "f.test.js" }], context: { contract } });
  expect(evidence[0]).toMatch(/^tested: f\("some plain.*\.\.\. gives \.\.\..*at last", and gave \.\.\..*at {2}last"$/);
  expect(evidence[1]).toMatch(/^nearby: with .* for .*, it gives .*, as before$/);
});
