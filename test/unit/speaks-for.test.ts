import { expect, test } from "vitest";
import { sayOver } from "../../src/store/triage/speaks-for.ts";

const branch = (name, more = {}) => ({
  ...{ branch: name, head_commit: "a", worktree: null, is_uncommitted: 0, has_own_tests: 0, on_offer: 0 },
  ...{ on_default_branch: Number(name === "main"), reach: { merged: [], suites: null }, ...more },
});
const clean = (name, more) => branch(name, { worktree: "mine", ...more });
const edited = (name, more) => clean(name, { is_uncommitted: 1, ...more });
const merged = { reach: { merged: ["topic"], suites: null } };

test.each([
  ["a branch, its own last run", branch("main"), branch("main"), "replaces"],
  ["a branch, another", branch("topic"), branch("main"), null],
  ["the default branch, one that goes on", branch("main"), branch("topic"), null],
  ["the default branch, one that was merged", branch("main", merged), clean("topic"), "replaces"],
  ["the default branch, uncommitted work on a merged one", branch("main", merged), edited("topic"), null],
  ["a branch, uncommitted work on it", branch("main"), edited("main"), null],
  ["a branch, a clean checkout of it", branch("main"), clean("main"), "replaces"],
  ["a clean checkout, its branch", clean("main"), branch("main"), "clears"],
  ["uncommitted work, its branch", edited("main"), branch("main"), null],
  ["a working tree, its own last run", edited("main"), clean("main"), "replaces"],
  ["a working tree, another's work", clean("main"), edited("main", { worktree: "yours" }), null],
  ["work that a switch took along", edited("topic"), edited("main"), "replaces"],
  ["work on another commit", edited("topic", { head_commit: "b" }), edited("main"), null],
  ["a session's own tests, the contract's", edited("main", { has_own_tests: 1 }), clean("main"), null],
  [
    "a session's own tests, their own",
    edited("main", { has_own_tests: 1 }),
    edited("main", { has_own_tests: 1 }),
    "replaces",
  ],
  ["an unmerged fix, its branch", branch("main", { on_offer: 1 }), branch("main"), null],
  ["any run, an unmerged fix", branch("topic"), branch("main", { on_offer: 1 }), "replaces"],
  ["any run, an import that named no branch", edited("topic"), branch(null), "passes"],
  ["uncommitted work, a run of an earlier release", edited("main"), branch("main", { reach: null }), "replaces"],
  [
    "an earlier release's default branch, any",
    branch("main", { reach: null }),
    branch("topic", { reach: null }),
    "replaces",
  ],
])("what is said by %s", (_, run, earlier, say) => {
  expect(sayOver(run, earlier)).toBe(say);
});
