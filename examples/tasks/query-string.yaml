# A value is not escaped; the fault is in a helper.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/query-string.js: |
    function pair(key, value) {
      return `${encodeURIComponent(key)}=${value}`;
    }

    export function queryString(params) {
      return Object.entries(params)
        .map(([key, value]) => pair(key, value))
        .join("&");
    }
  test/query-string.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { queryString } from "../src/query-string.js";

    test("plain values", () => {
      assert.deepEqual(queryString({ a: 1, b: "two" }), "a=1&b=two");
    });
    test("a value with an ampersand", () => {
      assert.deepEqual(queryString({ q: "salt&pepper" }), "q=salt%26pepper");
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { queryString } from "../src/query-string.js";

    test("other reserved characters", () => {
      assert.deepEqual(queryString({ q: "a=b/c" }), "q=a%3Db%2Fc");
    });
