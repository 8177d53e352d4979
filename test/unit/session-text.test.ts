import { expect, test } from "vitest";
import { sessionText } from "../../src/fix/session-text.ts";

const issue = (title, reason) => ({ outcome: "fixed", title, reason, tests: [title], fixer: "rules", candidates: [] });

test("issues of which the same is said share a paragraph", () => {
  const alike = Array.from({ length: 10 }, (_, at) => issue(`t${at}`, "Fixed too."));
  const issues = [issue("first", "A slip."), ...alike, issue("last", "Another slip.")];
  const text = sessionText({ id: "1", issues, spentUsd: 0, budgetUsd: 1 }, (_, words) => words);
  const [first, shared, last, tally] = text.split("\n\n");
  expect(first).toMatch(/#1 first.*\n +A slip\.$/);
  expect(shared).toMatch(/^(✓ fixed {2}#\d t\d .*\n){8}\.\.\. and 2 more issues\n +Fixed too\.$/);
  expect(last).toMatch(/#12 last.*\n +Another slip\.$/);
  expect(tally).toContain("Fixed 12 of 12 issues");
});
