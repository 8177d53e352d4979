import { expect, test } from "vitest";
import { excusesIn } from "../../src/judge/quarantine.ts";
import { causeFinder } from "../../src/triage/clusters.ts";
import { sharedChangeOf } from "../../src/triage/shared-change.ts";
import { mayBeSameFailure } from "../../src/triage/twins.ts";

const failing = (message, more = {}) => ({
  suite: "e2e",
  id: message,
  name: "a test",
  file: "a.spec.js",
  failure: { kind: "error", message, stack: [], ...more },
});
const waiting = (locator, file = "a.spec.js") =>
  failing(`Timeout\nCall log:\n  - waiting for ${locator}\n`, { stack: [{ file, line: 1, function: "add" }] });
const ADD = ".getByRole('button', { name: 'Add (1)' })";

test.for([
  ["rows by their text", (row) => `getByRole('listitem').filter({ hasText: '${row}' })${ADD}`, "a.spec.js", true],
  ["rows by their name", (row) => `getByRole('row', { name: /${row}/ })${ADD}.first()`, "a.spec.js", true],
  ["rows by their place", (row) => `locator('li').nth(${row.length})${ADD}`, "a.spec.js", true],
  ["a helper's row itself", (row) => `getByTestId('row').filter({ hasText: '${row}' })`, "shelf.js", true],
  ["a helper's plain button", (row) => `getByTestId('${row}').getByRole('button')`, "shelf.js", true],
  ["plain buttons in two places", (row) => `getByTestId('${row}').getByRole('button')`, "a.spec.js", false],
  ["two buttons", (name) => `getByRole('row').getByRole('button', { name: '${name}' })`, "shelf.js", false],
])("stale locators share a cluster or not: %s", ([, locatorOf, file, isShared]) => {
  const [one, other] = ["Mug", "Kettle"].map((row) => causeFinder(() => true)(waiting(locatorOf(row), file)));
  expect(one.signature === other.signature).toBe(isShared);
});

const snapshot = (expected, actual) => failing("Snapshot `a 1` mismatched", { expected, actual });
const printed = (line) =>
  failing(`expect(received).toMatchSnapshot()\n\n- Snapshot  - 0\n+ Received  + 1\n\n  {\n+   ${line}\n  }`);

test.for([
  [
    "a new field, whatever its value",
    snapshot('"a": 1', '"a": 1,\n"id": 7'),
    snapshot('"b": 2', '"id": 8,\n"b": 2'),
    true,
  ],
  ["a new field in a printed diff", printed('"id": 7,'), printed('"id": 8,'), true],
  ["two new fields", printed('"id": 7,'), printed('"tax": 7,'), false],
  ["two changed values", snapshot('"a": 1', '"a": 2'), snapshot('"a": 1', '"a": 3'), false],
  [
    "one line of a page object",
    waiting("getByTestId('add-mug')", "shelf.js"),
    waiting("getByTestId('add-pot')", "shelf.js"),
    true,
  ],
  ["two lines of tests", waiting("getByTestId('add-mug')"), waiting("getByTestId('add-pot')"), false],
])("one item of a review or two: %s", ([, one, other, isShared]) => {
  expect(sharedChangeOf([one, other]) !== null).toBe(isShared);
});

const HERE = failing("Expected values to be strictly equal:", { expected: "'Thank you'", actual: "'Message sent'" });

test.for([
  ["the same values", failing("'Message sent' !== 'Thank you'"), HERE, true],
  ["a report that says nothing", failing("Failed"), HERE, true],
  ["another error", failing("connect ECONNREFUSED 127.0.0.1:5432"), HERE, false],
  ["another locator", waiting("getByText('Pay')"), waiting("getByText('Buy')"), false],
])("a reported failure and one here: %s", ([, reported, here, isSame]) => {
  expect(mayBeSameFailure(reported, here)).toBe(isSame);
});

test("a quarantine under a report's name excuses the one test that fits it, and none of several", () => {
  const tests = ["a.js::adds", "b.js::adds", "b.js::pays"].map((id) => ({
    id,
    file: id.slice(0, 4),
    name: id.slice(6),
  }));
  const excuses = ["pays", "adds"].map((name) => ({ test: { suite: "imported", id: name, file: null, name } }));
  expect(excusesIn({ suite: "unit", tests }, excuses).map(({ test }) => `${test.suite} ${test.id}`)).toEqual([
    "unit b.js::pays",
    "imported adds",
  ]);
  expect(excusesIn({ suite: "imported", tests }, excuses)).toBe(excuses);
});
