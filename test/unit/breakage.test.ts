import { expect, test } from "vitest";
import { brokenPartOf, brokenTextSign, newErrorSign } from "../../src/triage/breakage.ts";

test.for([
  ["undefined", "Pay now", "undefined"],
  ["Total: $NaN", "Total: $57", "NaN"],
  ["Hello, [object Object]", "Hello, Ada", "[object Object]"],
  ['"checkout.pay_now"', '"Pay now"', "checkout.pay_now"],
  ["common:cart.title", "Cart", "common:cart.title"],
  ["CHECKOUT_PAY", "Pay", "CHECKOUT_PAY"],
  ["Hello, {{ name }}", "Hello, Ada", "{{ name }}"],
  ["Why is it undefined?", "It is undefined", null],
  ["order.paid", "order.placed", null],
  ["example.com", "Our site", null],
  ["invoice.pdf", "Download", null],
  ["Nancy's NaNa", "Ada", null],
])("%s, in place of %s, is broken by %s", ([text, old, part]) => {
  expect(brokenPartOf(text, old)).toBe(part);
});

const NO_PASS = { sightings: [] };
const button = (name) => ({ role: "button", name, isVisible: true, namedBy: "content" });
const stale = { failure: { message: "Call log:\n  - waiting for getByRole('button', { name: 'Pay' })" } };
const missing = (...elements) => ({ notes: { misses: [{ link: 'internal:role=button[name="Pay"i]', elements }] } });
const beside = { sightings: [{ matched: [], beside: [], elsewhere: ["NaN"] }] };
const values = (expected, actual) => ({ failure: { message: "", expected, actual } });

test.for([
  ["a button that reads undefined", stale, missing(button("undefined")), NO_PASS, true],
  ["the same in a report's outline", stale, { outline: '- heading "Shop"\n- button "undefined"' }, NO_PASS, true],
  ["a button that was there when the test passed", stale, missing(button("NaN")), beside, false],
  ["a heading about NaN", stale, missing({ ...button("NaN"), role: "heading" }), NO_PASS, false],
  ["a snapshot that lost a value", values('{\n  "tax": 5,\n}', '{\n  "tax": undefined,\n}'), {}, NO_PASS, true],
  ["a new optional field in a quoted string", values("'{\\n}'", `'{\\n  "note": undefined,\\n}'`), {}, NO_PASS, false],
  ["a snapshot with a new optional field", values("{\n}", '{\n  "note": undefined,\n}'), {}, NO_PASS, false],
])("a sign of a broken product: %s", ([, failed, page, pass, isBroken]) => {
  expect(brokenTextSign(failed, page, pass) !== null).toBe(isBroken);
});

test("a page's error is new only against a pass that was watched for errors", () => {
  const notes = { pageErrors: ["Error: ad 17 blocked", "TypeError: x is null"] };
  expect(newErrorSign(notes, { pageErrors: ["Error: ad 4 blocked"] })).toMatch(/: TypeError: x is null$/);
  expect(newErrorSign(notes, notes)).toBeNull();
  expect(newErrorSign(notes, NO_PASS)).toBeNull();
});
