import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readInbox } from "../src/commands/views/inbox.ts";
import { appendAudit, DISMISS } from "../src/store/audit.ts";
import { newId, now } from "../src/store/store.ts";
import { saveQuarantine } from "../src/store/triage/quarantine.ts";
import { findStanding, saveLabel } from "../src/store/triage/standing.ts";
import { bothEngines } from "./store/engines.ts";
import { historyOf } from "./support/history.ts";

const BRANCHES = ["main", "topic", "release"];
const TESTS = ["unit/adds", "unit/sorts 1", "unit/sorts 2", "e2e/pays", "e2e/ships"];
const PLACES = [{}, { worktree: "mine" }, { worktree: "mine", isUncommitted: true }, { worktree: "yours" }];
const FOR_GOOD = "2999-01-01T00:00:00.000Z";

const all = (outcome) => Object.fromEntries(TESTS.map((key) => [key, outcome]));
const idsOf = (items) => items.map(({ id }) => id);

/** Each branch has a commit of its own. `fresh` gives an empty history in the same database. */
async function openHistories(open, context) {
  const { project, store } = await open(context, {});
  for (const branch of BRANCHES.slice(1)) {
    project.git("checkout", "-qb", branch, "main");
    project.git("commit", "-qm", branch, "--allow-empty");
  }
  async function fresh() {
    const id = newId();
    await store.db.insertInto("projects").values({ id, name: id, created_at: now() }).execute();
    return historyOf(project, { ...store, projectId: id });
  }
  return { project, fresh };
}

const step = fc.record({
  kind: fc.constantFrom("run", "run", "narrowed", "import", "breach", "fix", "heal", "label", "dismiss", "quarantine"),
  branch: fc.constantFrom(...BRANCHES),
  place: fc.constantFrom(...PLACES),
  suites: fc.subarray(["unit", "e2e"], { minLength: 1 }),
  some: fc.subarray(TESTS, { minLength: 1 }),
  outcomes: fc.array(fc.constantFrom("pass", "pass", "fail", "fail", "skip"), { minLength: 5, maxLength: 5 }),
});

/** The rule in its plainest form: only a pass in the same working tree, or of the same commit's branch, is the same code. */
function vouches(pass, failure) {
  if (pass.key !== failure.key || pass.branch !== failure.branch) return false;
  return (pass.worktree && pass.worktree === failure.worktree) || !(pass.isUncommitted || failure.isUncommitted);
}

async function play(history, steps) {
  const { store } = history;
  /** Failures that no pass has answered. Each may have a fix or a heal on offer. */
  let owed = [];
  const [dismissed, quarantined] = [new Set(), new Set()];
  for (const { kind, branch, place, suites, some, outcomes } of steps) {
    const [target] = owed.slice(-1);
    if (kind === "label" && target) await saveLabel(store, await findStanding(store, target.cluster), "flaky", "qa");
    else if (kind === "dismiss" && target) {
      await appendAudit(store, { actor: "qa", action: DISMISS.cluster, subject: target.cluster, reason: null });
      dismissed.add(target.cluster);
    } else if (kind === "quarantine" && target) {
      await saveQuarantine(store, { test: target.test, until: FOR_GOOD, reason: "known", by: "qa" });
      quarantined.add(target.key);
    } else if (kind === "fix" && target) target.offers.push((await history.fix(target.run, all("pass"))).id);
    else if (kind === "heal" && target) {
      const ownCause = { ...target.run, clusters: [{ id: target.cluster, title: "A cause" }] };
      target.offers.push((await history.heal(ownCause)).id);
    } else {
      const isPartial = kind === "narrowed" || kind === "import";
      const keys = isPartial ? some : TESTS.filter((key) => suites.includes(key.split("/")[0]));
      const results = Object.fromEntries(keys.map((key) => [key, outcomes[TESTS.indexOf(key)]]));
      const where = { branch, commit: String(BRANCHES.indexOf(branch)).repeat(40), ...(kind !== "import" && place) };
      const how = { narrowed: { narrowedBy: "some" }, import: { source: "import" }, breach: { verdict: "breach" } };
      const run = await history.run(results, { ...where, ...how[kind] });
      const passes = kind === "breach" ? [] : keys.filter((key) => results[key] === "pass");
      owed = owed.filter((failure) => !passes.some((key) => vouches({ key, ...where }, failure)));
      for (const test of run.failures) {
        const key = `${test.suite}/${test.name}`;
        // A failure that follows it in the same place carries it on.
        const carried = owed.filter(
          (old) => vouches({ key, ...where }, old) && (!where.worktree || old.worktree === where.worktree),
        );
        owed = owed.filter((old) => !carried.includes(old));
        owed.push({ ...where, key, test, run, cluster: test.cluster, offers: carried.flatMap(({ offers }) => offers) });
        dismissed.delete(test.cluster);
      }
    }
    const inbox = await readInbox(history);
    const listed = [...idsOf(inbox.clusters), ...inbox.campaigns.map(({ clusterId }) => clusterId)];
    for (const { key, cluster, branch: failsOn, offers } of owed) {
      expect(idsOf([...inbox.fixes, ...inbox.campaigns]), key).toEqual(expect.arrayContaining(offers));
      if (quarantined.has(key)) continue;
      expect(inbox.branches.find((each) => each.branch === failsOn).verdict, key).toMatch(/red|breach/);
      if (!dismissed.has(cluster)) expect(listed, key).toContain(cluster);
    }
    const failing = new Set(owed.map(({ cluster }) => cluster));
    expect(idsOf(inbox.clusters).filter((id) => !failing.has(id))).toEqual([]);
  }
}

describe.each(bothEngines())("on $name", ({ open, name }) => {
  test("no failing test leaves the inbox without a pass of that test or a person's decision", async (context) => {
    const { fresh } = await openHistories(open, context);
    const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), async (steps) => {
      const history = await fresh();
      await play(history, steps);
      // Worked out anew from the whole history, as after a migration or a copy, it is the same.
      const { db, projectId } = history.store;
      const before = await readInbox(history);
      for (const [table, values] of [
        ["test_results", { closed_by: null, closed_as: null }],
        ["run_suites", { closed_by: null }],
        ["runs", { is_settled: 0 }],
      ])
        await db.updateTable(table).set(values).where("project_id", "=", projectId).execute();
      expect(await readInbox(history)).toEqual(before);
    });
    const numRuns = Number(process.env.STANDING_RUNS ?? (name === "SQLite" ? 8 : 2));
    await fc.assert(property, { seed: 21, numRuns, endOnFailure: true });
  });

  test("each kind of item leaves only when it is dealt with", async (context) => {
    const { project, fresh } = await openHistories(open, context);
    const mine = { worktree: "mine", isUncommitted: true };
    const pullRequest = { base: "0".repeat(40), approval: "not-needed", digest: null, weakenings: [] };
    const standIn = { outcome: "fail", standIn: true };
    const unit = { "unit/adds": "pass" };
    const red = { "unit/adds": "fail", "unit/sorts": "pass" };
    const [loads, slow] = [{ "unit/adds (file)": standIn }, { doubts: { e2e: "It timed out." } }];
    /** The runs, and then the verdict of the first one's branch and what the inbox holds. */
    const cases = {
      "a removed test": [[red], [{ "unit/sorts": "pass" }], "green"],
      "a test behind a file that does not load": [[red], [loads, { extent: "every-file" }], "red clusters clusters"],
      "a file that loads again": [[loads], [{ "unit/sorts": "fail" }, { extent: "every-file" }], "red clusters"],
      "a file that loads again in CI": [[loads, { source: "import" }], [unit, { source: "import" }], "green"],
      "a removed suite": [[{ "e2e/pays": "fail" }], [unit, { contractSuites: ["unit"] }], "green"],
      "a suspect, and a run of its branch": [[unit, { ...mine, verdict: "suspect" }], [unit], "suspect suspects"],
      "a suspect, and another suite": [[unit, { verdict: "suspect" }], [{ "e2e/pays": "pass" }], "suspect suspects"],
      "a suspect that was taken back": [[unit, { ...mine, verdict: "suspect" }], [unit, { worktree: "mine" }], "green"],
      "a breach, and a fix": [
        [unit, { ...mine, verdict: "breach" }],
        [unit, { ...mine, hasOwnTests: true }],
        "breach breaches",
      ],
      "a breach of a seal, and a run of its branch": [
        [unit, { worktree: "mine", verdict: "breach" }],
        [unit],
        "breach breaches",
      ],
      "a breach against the base, and a plain run": [
        [unit, { pullRequest, verdict: "breach" }],
        [unit],
        "breach breaches",
      ],
      "a breach against the base that was mended": [
        [unit, { pullRequest, verdict: "breach" }],
        [unit, { pullRequest }],
        "green",
      ],
      "a breach, and some tests": [[unit, { verdict: "breach" }], [unit, { narrowedBy: "adds" }], "breach breaches"],
      "a breach, and no answer": [
        [{ "e2e/pays": "pass" }, { verdict: "breach" }],
        [{}, slow],
        "breach breaches inconclusive",
      ],
      "a suite without an answer in a red run": [[red, slow], [unit], "inconclusive inconclusive"],
    };
    for (const [what, runs] of Object.entries(cases)) {
      const history = await fresh();
      for (const run of runs.slice(0, -1)) await history.run(...run);
      const { branches, hasMoreClusters: _, ...groups } = await readInbox(history);
      const items = Object.entries(groups).flatMap(([group, listed]) => listed.map(() => group));
      expect.soft([branches[0].verdict, ...items].join(" "), what).toBe(runs.at(-1));
    }

    // The default branch has the word for another only once that has ended.
    const history = await fresh();
    const tipOf = (branch) => ({ branch, commit: project.git("rev-parse", branch).trim() });
    const failed = await history.run(red, tipOf("topic"));
    const heal = await history.heal(failed, { label: "flaky" });
    const waiting = async () => {
      await history.run(unit, tipOf("main"));
      const { branches, campaigns } = await readInbox(history);
      return [...branches.flatMap(({ branch, verdict }) => (verdict === "red" ? branch : [])), ...idsOf(campaigns)];
    };
    expect(await waiting()).toEqual(["topic", heal.id]);
    project.git("branch", "-f", "main", "topic");
    expect(await waiting()).toEqual([heal.id]);
    project.git("checkout", "-q", "main");
    project.git("commit", "--allow-empty", "-qm", `Heal\n\nFairgreen-Heal: ${heal.id}`);
    expect(await waiting()).toEqual([]);
  });
});
