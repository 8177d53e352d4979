# A pattern lacks its end anchor.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/hex-colour.js: |
    export function isHexColour(text) {
      return /^#[0-9a-f]{6}/i.test(text);
    }
  test/hex-colour.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { isHexColour } from "../src/hex-colour.js";

    test("six digits", () => {
      assert.ok(isHexColour("#1a2B3c"));
    });
    test("five digits", () => {
      assert.ok(!isHexColour("#12345"));
    });
    test("trailing text", () => {
      assert.ok(!isHexColour("#123456; color: red"));
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { isHexColour } from "../src/hex-colour.js";

    test("seven digits", () => {
      assert.ok(!isHexColour("#1234567"));
    });
