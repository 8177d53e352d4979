import assert from "node:assert/strict";
import test from "node:test";
import { invoiceNumber } from "../src/numbers.js";

test("an invoice's number holds its serial", () => {
  assert.equal(invoiceNumber(42), "INV-42");
});
