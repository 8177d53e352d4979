# A boundary is on the wrong side.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/free-shipping.js: |
    const FREE_FROM_CENTS = 5000;

    export function shippingCents(orderCents) {
      return orderCents > FREE_FROM_CENTS ? 0 : 499;
    }
  test/free-shipping.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { shippingCents } from "../src/free-shipping.js";

    test("a small order pays", () => {
      assert.deepEqual(shippingCents(4999), 499);
    });
    test("a large order is free", () => {
      assert.deepEqual(shippingCents(9000), 0);
    });
    test("shipping is free from the threshold on", () => {
      assert.deepEqual(shippingCents(5000), 0);
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { shippingCents } from "../src/free-shipping.js";

    test("just above", () => {
      assert.deepEqual(shippingCents(5001), 0);
    });
