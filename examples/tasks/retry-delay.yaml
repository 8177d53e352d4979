# A default swallows a zero.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/retry-delay.js: |
    export function retryDelay(attempt, options) {
      const base = options.baseMs || 100;
      return base * 2 ** attempt;
    }
  test/retry-delay.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { retryDelay } from "../src/retry-delay.js";

    test("the default doubles", () => {
      assert.deepEqual(retryDelay(3, {}), 800);
    });
    test("a base of our own", () => {
      assert.deepEqual(retryDelay(1, { baseMs: 30 }), 60);
    });
    test("a base of zero means no wait", () => {
      assert.deepEqual(retryDelay(2, { baseMs: 0 }), 0);
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { retryDelay } from "../src/retry-delay.js";

    test("an undefined base", () => {
      assert.deepEqual(retryDelay(0, { baseMs: undefined }), 100);
    });
