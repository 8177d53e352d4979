import { beforeEach } from "vitest";

/**
 * These run only under ALL_TESTS=1, so that CI stays well inside half an hour. Each takes long, and a test beside it
 * goes through most of the same code in every run. The only test of a false green or of lost data never goes here.
 */
const LONG = [
  "a git URL installs with no compiler",
  "of seven changes to a shop",
  "a test that hangs is traced up to its loop",
  "an outdated screenshot gets a new baseline",
  "a sleep that loses a race with the page",
  "with no pass on record, a commit shows",
  "maven > pass and skip",
  "maven > only, and bail",
  "maven > duplicate names",
  "maven > hang",
  "gradle > ",
  "and no other: Playwright's serial mode",
  "and no other: a Go table",
  "and no other: pytest's --stepwise",
  "without a sandbox a runner waits too",
];

beforeEach(({ task, skip }) => {
  skip(!process.env.ALL_TESTS && LONG.some((words) => task.fullTestName.includes(words)), "runs with ALL_TESTS=1");
});
