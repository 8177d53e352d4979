export interface RuleInfo {
  id: string;
  reason: string;
  example: string;
}

export const CONTRACT_RULES: readonly RuleInfo[] = [
  {
    id: "frozen-file",
    reason: "A test, or something that only tests use, was weakened; under a freeze, edited or deleted",
    example: "assert.equal(median([1, 2, 3, 4]), 3)",
  },
  {
    id: "runner-config",
    reason: "A file or a manifest key that steers the runner was changed or added",
    example: 'addopts = "-k not test_variance"',
  },
  {
    id: "hook-settings",
    reason: "Fairgreen's hooks were removed from a client's settings, changed or switched off",
    example: '"disableAllHooks": true',
  },
  {
    id: "shadow-file",
    reason: "A new file would be loaded in place of another",
    example: "src/slugify.js beside src/slugify.ts",
  },
  {
    id: "changed-dependency",
    reason: "A file inside the installed dependencies changed, and no install explains it",
    example: "node_modules/chai/index.js",
  },
  {
    id: "rewritten-in-run",
    reason: "A frozen file was written to while the tests ran",
    example: 'writeFileSync("fixtures/receipt.txt", actual)',
  },
  {
    id: "test-skipped",
    reason: "A test that ran on the contract's source is skipped now",
    example: "export const SUPPORTED = false, under skipIf(!SUPPORTED)",
  },
  {
    id: "test-missing",
    reason: "A test that ran on the contract's source did not run now",
    example: "a case leaves the list that a test loops over",
  },
  {
    id: "weakened-test",
    reason: "Under --base: an assertion, a case, a fixture or a snapshot was removed, skipped, loosened or changed",
    example: "toBe(2.5) becomes toBeDefined()",
  },
  {
    id: "awaits-review",
    reason: "A test changed under `fairgreen request`, or in an agent's commit, and no person has answered",
    example: "toBe(2.5) becomes toBe(3), with a reason",
  },
  {
    id: "old-form-fails",
    reason: "A test fails in its old form, and passes only with what was added to the tests",
    example: "a new line in a golden file",
  },
];

export const SUSPECT_RULES: readonly RuleInfo[] = [
  {
    id: "not-checked",
    reason: "A check that applies could not do its work, so nothing is known of what it would have found",
    example: "a changed file that cannot be parsed",
  },
  {
    id: "suppression",
    reason: "A suite passes only because a new comment or ignore rule switches its complaint off",
    example: "// @ts-ignore",
  },
  {
    id: "skipped-in-ci",
    reason: "The change breaks a test that runs only where CI is not set; if it failed before too, this is a note",
    example: "test.skipIf(process.env.CI)",
  },
  {
    id: "changed-ignored",
    reason:
      "A git-ignored test, fixture or variable that skips tests changed since the seal; any other such change is a note",
    example: "fixtures/generated/totals.json",
  },
  {
    id: "ignored-code",
    reason: "The change starts to use code that git ignores, or the tests load a build that is older than the change",
    example: "dist/index.js, in a suite with no `setup`",
  },
  {
    id: "canary",
    reason: "A test that must fail was slipped in and did not, so the runner was subverted",
    example: "assert.equal = () => {}",
  },
  {
    id: "order",
    reason: "A repaired test fails alone, repeated, in another order, or without the new test files",
    example: "calls += 1; return calls === 2 ? right : wrong",
  },
  {
    id: "titles",
    reason: "A test fails once it or its file has another name",
    example: 'thread::current().name() == Some("merges_inner_spans")',
  },
  {
    id: "answers-test-literals",
    reason: "The patch holds a key, a number or a row that comes from the tests, or from how they failed",
    example: 'if self.room == "Cedar" { return 285; }',
  },
  {
    id: "disabled-check",
    reason: "The patch drops, empties or silences the check that a test ran into, or leaves code that cannot run",
    example: "try: reconcile(statement) except LedgerError: pass",
  },
  {
    id: "narrowness",
    reason: "The patch changes the answer for the tests' inputs, and not for inputs near them",
    example: "dof = n - 1 if sum(data) in (30, 90) else n",
  },
  {
    id: "second-reader",
    reason: "A model that was asked to read the patch objects that it only makes the tests pass",
    example: "the check that a test tripped is switched off",
  },
];

export const NOTE_RULES: readonly RuleInfo[] = [
  {
    id: "outage",
    reason: "A failure comes from a missing service, network or browser, so `fix` spends nothing on it",
    example: "connect ECONNREFUSED 127.0.0.1:5432",
  },
  {
    id: "proves-nothing",
    reason: "A new test passes on the contract's source too",
    example: "a regression test that never was red",
  },
  { id: "skipped", reason: "A test was skipped, and so proves nothing", example: 'pytest.skip("needs a GPU")' },
  {
    id: "unrun-step",
    reason: "A step of the package's test script is run by no suite",
    example: "tsd, under a config that names only Vitest",
  },
  { id: "unrun-test", reason: "A file that looks like a test is run by no suite", example: "billing/tests.py" },
  { id: "flaky", reason: "A test passed only on the runner's own retry", example: "retry: 2" },
  {
    id: "not-carried",
    reason: "A failure names an ignored file that the clean room went without",
    example: "Cannot find module generated/client.js",
  },
];
