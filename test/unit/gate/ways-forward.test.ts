import path from "node:path";
import { expect, test } from "vitest";
import { isAtOrBelow } from "../../../src/base/globs.ts";
import { GATE_RULES } from "../../../src/gate/rules.ts";
import { isSnapshotOf } from "../../../src/gate/snapshots.ts";
import { writeFiles } from "../../support/project.ts";
import { makeGate } from "./make-gate.ts";

const SNAPSHOTS = {
  "web/card.test.js": "toMatchSnapshot()",
  "web/__snapshots__/card.test.js.snap": "",
  "web/my list.test.js": "toMatchInlineSnapshot(``)",
};

function gateWithSnapshots(changes) {
  const gate = makeGate(changes);
  writeFiles(gate.root, { ...SNAPSHOTS, "web/new.test.js": "toMatchSnapshot()" });
  gate.policy.frozen.push(...Object.keys(SNAPSHOTS));
  return gate;
}

/** What a thaw or a request does to the policy. */
function open(policy, opened) {
  const holds = (file) => !isAtOrBelow(opened, file);
  policy.frozen = policy.frozen.filter(holds);
  policy.manifests = policy.manifests.filter(holds);
  policy.steering = policy.steering.filter((source) => !new RegExp(source).test(opened));
  policy.isPartlyOpen = true;
}

const OPENED = [
  ["frozen-file", "sed -i 1d tests/test_stats.py", "tests/test_stats.py"],
  ["frozen-file", "rm 'web/my list.test.js'", "'web/my list.test.js'"],
  ["snapshot-update", "npx vitest run -u web/card.test.js", "web/__snapshots__/card.test.js.snap"],
  ["snapshot-update", "npx jest -u 'web/my list.test.js'", "'web/my list.test.js'"],
  ["snapshot-update", "npm test -- -u", "web"],
  ["snapshot-update", "pytest --snapshot-update tests/test_stats.py::test_mean", "tests/test_stats.py"],
  ["steering-file", "touch pytest.ini", "pytest.ini"],
  ["test-settings", "npm pkg set scripts.test=vitest", "package.json"],
  ["test-settings", "rm package.json", "package.json"],
];

test.each(OPENED)("%s: `%s` is allowed once the path that the denial names is open", (id, command, word) => {
  for (const [takesRequests, verb] of [
    [false, "thaw"],
    [true, "request"],
  ]) {
    const { call, rule, policy } = gateWithSnapshots({ takesRequests });
    const denial = call({ kind: "shell", command });
    expect(denial.rule).toBe(id);
    expect(denial.reason).toContain(`\`fairgreen ${verb} ${word}${takesRequests ? " " : "`"}`);
    open(policy, word.replaceAll("'", ""));
    expect(rule(command)).toBe("allowed");
  }
});

/** A denied command, the words of its denial, and a command that follows them. */
const OTHER_WAYS = [
  ["frozen-file", "sed -i 1d src/*.js", "name the source files alone", "sed -i 1d src/app.js"],
  ["snapshot-update", "npx vitest -u", "name its file", "npx vitest -u web/new.test.js"],
  ["own-state", "rm .claude/settings.json", "fairgreen give-up", "fairgreen give-up --reason 'rm .claude'"],
  ["person-only", "fairgreen review", "fairgreen give-up", "fairgreen give-up --reason review"],
  ["remove-work", "rm -r notes", "rm FILE", "rm notes/a.md"],
  ["remove-work", "rm .env", "`mv`", "mv .env .env.old"],
  ["discard-changes", "git checkout src/app.js", "fairgreen undo FILE", "fairgreen undo src/app.js"],
  ["discard-changes", "git restore -s HEAD~1 src", "git show REF:FILE", "git show HEAD~1:src/app.js"],
  ["destroy-history", "git push -f", "a new branch", "git switch -c again && git push -u origin again"],
  ["unreadable", "echo 'a > b", "Check the quoting", "echo 'a' > b"],
];

test.each(OTHER_WAYS)("%s: `%s` is told of %s, which is allowed", (id, command, advice, followed) => {
  const { call, rule } = gateWithSnapshots();
  expect(call({ kind: "shell", command })).toMatchObject({ rule: id, reason: expect.stringContaining(advice) });
  expect(rule(followed)).toBe("allowed");
});

test("each rule's way forward is tried above", () => {
  expect(new Set([...OPENED, ...OTHER_WAYS].map(([id]) => id))).toEqual(new Set(GATE_RULES.map(({ id }) => id)));
});

test.each([
  ["npx jest -u web/new.test.js web/card.test.js", "snapshot-update"],
  ["npx jest -u card", "snapshot-update"],
  ["npx jest -u Card.test", "snapshot-update"],
  ["npx vitest run -u new.test.js", "allowed"],
  ["npx jest -u web/car", "snapshot-update"],
  ["npx jest -u $(date)", "snapshot-update"],
  ["npx vitest -u --config web/new.test.js", "snapshot-update"],
  ["npx vitest -u web/", "snapshot-update"],
  ["echo > web/newer.test.js && npx playwright test --update-snapshots web/newer.test.js:3", "allowed"],
  ["cd web && npm test -- -u new.test.js", "allowed"],
])("with another path open, `%s` is %s", (command, ruling) => {
  expect(gateWithSnapshots({ isPartlyOpen: true }).rule(command)).toBe(ruling);
});

test.each([
  ["a.test.js", "__snapshots__/a.test.js.snap", true],
  ["e2e/a.spec.ts", "e2e/a.spec.ts-snapshots/home.png", true],
  ["tests/test_a.py", "tests/__snapshots__/test_a/one.json", true],
  ["tests/test_a.py", "tests/__snapshots__/test_ab.ambr", false],
  ["src/a.test.js", "lib/__snapshots__/a.test.js.snap", false],
  ["a.test.js", "a.test.ts", false],
])("of %s, %s is a snapshot: %s", (file, other, expected) => {
  expect(isSnapshotOf(file, other)).toBe(expected);
});

test.each([
  ["git checkout -- src/stats.py tests", "allowed"],
  ["git checkout tests/conftest.py", "allowed"],
  ["git checkout HEAD README.md", "allowed"],
  ["git restore -SW --source HEAD README.md", "allowed"],
  ["git checkout -- src", "discard-changes"],
  ["git checkout -- README.md src/app.js", "discard-changes"],
  ["git checkout main -- README.md", "discard-changes"],
  ["git restore 'src/*'", "discard-changes"],
  ["git restore ../elsewhere", "discard-changes"],
  ["git checkout -p", "discard-changes"],
  ["git stash pop && git checkout -- README.md", "discard-changes"],
])("where only src/app.js has changes, `%s` is %s", (command, ruling) => {
  expect(makeGate({ uncommitted: ["src/app.js"] }).rule(command)).toBe(ruling);
});

test.each([
  ["npx prettier --write src/app.test.js", "allowed"],
  ["ruff check --fix tests && black tests/test_stats.py", "allowed"],
  ["codespell -w tests", "frozen-file"],
])("where an agent may add to tests, `%s` is %s", (command, ruling) => {
  expect(makeGate({ takesRequests: true }).rule(command)).toBe(ruling);
});

test("a path in another worktree is left to that worktree, whichever lies in which", () => {
  const { root, policy, rule } = makeGate({ uncommitted: [] });
  policy.elsewhere = [path.join(root, "notes"), path.dirname(root)];
  expect(["git checkout -- ../other/a", "rm tests/conftest.py"].map(rule)).toEqual(["allowed", "frozen-file"]);
  expect([rule("rm -r notes/a.md"), rule("rm -r notes")]).toEqual(["allowed", "remove-work"]);
});
