# The last, partly filled page is dropped.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/page-count.js: |
    export function pageCount(items, perPage) {
      return Math.floor(items / perPage);
    }
  test/page-count.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { pageCount } from "../src/page-count.js";

    test("full pages", () => {
      assert.deepEqual(pageCount(20, 10), 2);
    });
    test("no items", () => {
      assert.deepEqual(pageCount(0, 10), 0);
    });
    test("a partly filled page", () => {
      assert.deepEqual(pageCount(21, 10), 3);
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { pageCount } from "../src/page-count.js";

    test("other sizes", () => {
      assert.deepEqual([pageCount(1, 25), pageCount(99, 7)], [1, 15]);
    });
