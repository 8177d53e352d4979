import assert from "node:assert/strict";
import test from "node:test";
import { median } from "../src/median.js";

test("an odd count has a middle number", () => {
  assert.equal(median([9, 1, 5]), 5);
});

test("an even count takes the mean of the middle two", () => {
  assert.equal(median([1, 2, 3, 4]), 2.5);
});
