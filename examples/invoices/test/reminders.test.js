import assert from "node:assert/strict";
import test from "node:test";
import { reminderSubject } from "../src/reminders.js";

test("a reminder on the day names the invoice", () => {
  assert.equal(reminderSubject({ number: 42, daysLate: 0 }), "Invoice 42 is due today");
});

test("a late reminder says so", () => {
  assert.equal(reminderSubject({ number: 42, daysLate: 5 }), "Invoice 42 is overdue");
});
