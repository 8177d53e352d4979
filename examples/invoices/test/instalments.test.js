import assert from "node:assert/strict";
import test from "node:test";
import { instalments } from "../src/instalments.js";

test("an even sum is split evenly", () => {
  assert.deepEqual(instalments(9000, 3), [3000, 3000, 3000]);
});

test("no cent is lost", () => {
  assert.deepEqual(instalments(10001, 3), [3334, 3334, 3333]);
});
