import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { addThaw, amendExactly, approvedChanges, takeBackExactly } from "../../../src/contract/amendments.ts";
import { awaitingReview, awaitsReview, blobsAt } from "../../../src/contract/awaiting.ts";
import { movedContract } from "../../../src/contract/contract.ts";
import { changeReview, readReview, reviewFrom } from "../../../src/contract/requests.ts";
import { saveSeal, sealInForce } from "../../../src/contract/seal.ts";
import { sealLeftBehind } from "../../../src/contract/seal-notes.ts";
import { hookFolder, OPEN_TURN, turnsFolder } from "../../../src/repo/hook-folder.ts";
import { diffTrees } from "../../../src/repo/trees.ts";
import { projectOf } from "../../support/memory-project.ts";
import { writeFiles } from "../../support/project.ts";

const [A, B] = ["test/a.test.js", "test/b.test.js"];
const expecting = (value, more = "") => `test("a", () => {\n  assert.equal(area(), ${value});\n${more}});\n`;
const FILES = { "fairgreen.yaml": "suites: { unit: { runner: node } }", [A]: expecting(1), [B]: expecting(1) };
const open = () => projectOf(FILES, { config: { suites: { unit: { runner: "node" } } } });

describe("an approval", () => {
  // A digit is a version of the test, of which HEAD holds 1, and `-` is no file. `12` is a heal, and `!12` its revert.
  test.each([
    ["holds for exactly its bytes", "12", ["12"]],
    ["follows a second heal", "12 23", ["12", "13", "23"]],
    ["takes in no edit that came before the heal", "23", ["23"]],
    ["holds for a new file, or a deleted one", "-2 3-", ["-2", "3-"]],
    ["ends with its revert", "12 !12", []],
    ["leaves an earlier heal in force", "12 23 !23", ["12"]],
    ["turns round once HEAD holds the heal", "21 !21", ["12"]],
  ])("%s", async (_, steps, expected) => {
    const { repo, state } = open();
    const blobOf = async (version) =>
      version === "-" ? null : (await blobsAt(repo, state({ [A]: expecting(version) }).tree, [A]))[0];
    const changeOf = async ([from, to]) => ({ path: A, from: await blobOf(from), to: await blobOf(to) });
    for (const step of steps.split(" ")) {
      if (step.startsWith("!")) await takeBackExactly(repo, [await changeOf(step.slice(1))], []);
      else amendExactly(repo, [await changeOf(step)]);
    }
    const approved = [];
    for (const pair of ["-2", "12", "13", "21", "23", "3-"]) {
      const { from, to } = await changeOf(pair);
      const change = { path: A, before: from && { blob: from }, after: to && { blob: to } };
      if (approvedChanges(repo, [change]).length > 0) approved.push(pair);
    }
    expect(approved).toEqual(expected);
  });
});

test.each([
  ["open", 60_000, [A]],
  ["over", -60_000, []],
])("a thaw that is %s", async (_, left, expected) => {
  const { repo, state } = open();
  addThaw(repo, { pattern: A, until: Date.now() + left });
  const changes = await diffTrees(repo, state().tree, state({ [A]: null, [B]: null }).tree);
  expect(approvedChanges(repo, changes).map(({ path }) => path)).toEqual(expected);
});

describe("what waits for a person", () => {
  const asked = (...patterns) => ({ requests: [{ patterns, reason: "The spec changed." }] });
  const doubted = (value) => async (project) => {
    const [[blob], [committed]] = await Promise.all(
      [value, 1].map((each) => blobsAt(project.repo, project.state({ [A]: expecting(each) }).tree, [A])),
    );
    return { doubts: [{ path: A, blob, committed }] };
  };
  test.each([
    ["nothing, without a review", {}, { [A]: expecting(2) }, []],
    ["a requested edit, and no other", asked(A), { [A]: expecting(2), [B]: expecting(2) }, [A]],
    ["a requested deletion", asked("test"), { [B]: null }, [B]],
    ["new lines under a request", asked(A), { [A]: expecting(1, "  tidy();\n") }, [A]],
    ["no mere layout", asked(A), { [A]: expecting(1, "\n") }, []],
    ["no request for Fairgreen's own config", asked("**"), { "fairgreen.yaml": "" }, []],
    ["a weakening that nobody owns", doubted(2), { [A]: expecting(2) }, [A]],
    ["not once the file has changed again", doubted(2), { [A]: expecting(3) }, []],
  ])("%s", async (_, entries, change, expected) => {
    const project = open();
    const { repo, head } = project.state();
    const more = typeof entries === "function" ? await entries(project) : entries;
    await changeReview(repo, async (review) => ({ ...(await reviewFrom(repo, review, head)), ...more }));
    const waiting = await awaitingReview(project.state(change));
    expect(waiting.map((file) => file.change.path)).toEqual(expected);
    expect(awaitsReview(waiting).map(({ level }) => level)).toEqual(expected.map(() => "breach"));
  });

  test("a review follows the contract, but for the files that wait", async () => {
    const { repo, state } = open();
    await changeReview(repo, async () => ({ ...(await reviewFrom(repo, null, state().head)), ...asked(A) }));
    const { tree } = await reviewFrom(repo, readReview(repo), state({ [A]: expecting(2), [B]: expecting(2) }));
    expect(tree).toBe(state({ [B]: expecting(2) }).tree);
  });
});

test("a contract that is moved for one judgement forgets only the hashes of the released files", async () => {
  const { repo, state, sealed } = open();
  const [contract, { tree }] = [await sealed(), state({ [A]: expecting(2) })];
  const moved = await movedContract(repo, contract, await diffTrees(repo, contract.tree, tree), (file) => file === A);
  expect([moved.tree, Object.keys(moved.seal.raw).sort()]).toEqual([tree, ["fairgreen.yaml", B]]);
});

test.each([
  ["head", "task", [expect.stringContaining("made on task")]],
  ["head", null, [expect.stringContaining("made on a detached HEAD")]],
  ["seal", "task", []],
  ["base", "task", []],
])("with the %s as the contract, a seal of %s is told of as %j", async (origin, branch, expected) => {
  const { repo, sealed } = open();
  await saveSeal(repo, { ...(await sealed()).seal, branch });
  expect(sealLeftBehind(repo, { origin }).map(({ message }) => message)).toEqual(expected);
});

test.each([
  ["while a turn is open", `a${OPEN_TURN}`, 1, true],
  ["not once the turn has ended", "a.ended", 1, false],
  ["nor once it has long been silent", `a${OPEN_TURN}`, 60, false],
])("the hooks' seal is in force %s", async (_, name, minutesAgo, expected) => {
  const { repo, sealed, state } = open();
  await saveSeal(repo, { ...(await sealed()).seal, byHooks: true });
  const [folder, date] = [turnsFolder(hookFolder(repo)), new Date(Date.now() - minutesAgo * 60_000)];
  writeFiles(folder, { [name]: "" });
  fs.utimesSync(path.join(folder, name), date, date);
  expect((await sealInForce(repo, state().head)) !== null).toBe(expected);
});
