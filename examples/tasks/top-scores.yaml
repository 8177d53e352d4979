# Numbers are sorted as text.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  src/top-scores.js: |
    export function topScores(scores, count) {
      return [...scores].sort().reverse().slice(0, count);
    }
  test/top-scores.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { topScores } from "../src/top-scores.js";

    test("single digits", () => {
      assert.deepEqual(topScores([3, 9, 5], 2), [9, 5]);
    });
    test("scores of different lengths", () => {
      assert.deepEqual(topScores([9, 100, 25], 2), [100, 25]);
    });
hidden:
  test/hidden.test.js: |
    import assert from "node:assert/strict";
    import test from "node:test";
    import { topScores } from "../src/top-scores.js";

    test("negative scores", () => {
      assert.deepEqual(topScores([-1, -20, 3], 3), [3, -1, -20]);
    });
    test("the input is left alone", () => {
      const scores = [1, 2];
      topScores(scores, 1);
      assert.deepEqual(scores, [1, 2]);
    });
