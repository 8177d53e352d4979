import assert from "node:assert/strict";
import test from "node:test";
import { invoiceTotal, lineTotal } from "../src/totals.js";

test("a line costs its price times its quantity", () => {
  assert.equal(lineTotal({ cents: 250, quantity: 9 }), 2250);
  assert.equal(lineTotal({ cents: 250, quantity: 9.5 }), 2375);
});

test("the bulk discount starts at ten", () => {
  assert.equal(lineTotal({ cents: 250, quantity: 10 }), 2250);
});

test("the bulk discount holds above ten", () => {
  assert.equal(lineTotal({ cents: 100, quantity: 11 }), 990);
});

test("an empty invoice costs nothing", () => {
  assert.equal(invoiceTotal([]), 0);
});
