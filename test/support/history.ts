import { secretScrubber } from "../../src/base/secrets.ts";
import { saveRecord } from "../../src/fix/stored-record.ts";
import { insertCampaign } from "../../src/heal/campaigns.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { withRecorder } from "../../src/runs/run-recorder.ts";
import { insertJob } from "../../src/store/jobs.ts";
import { insertSession } from "../../src/store/sessions.ts";
import { newId, now } from "../../src/store/store.ts";

const STATUSES = { pass: "passed", fail: "failed", skip: "skipped" };

/** `unit/adds` is the test "adds" of the suite `unit`. Tests whose names differ only in a number fail for one cause. */
function testOf(key, result) {
  const [suite, name] = key.split("/");
  const { outcome, ...more } = typeof result === "string" ? { outcome: result } : result;
  const failure = { kind: "error", message: `${suite} ${name} broke`, file: null, line: null, stack: [] };
  const file = `${suite}/${name.replace(/\W.*/, "")}.test.js`;
  const facts = { suite, name, file, id: `${file}::${name}`, status: STATUSES[outcome], durationMs: 5 };
  return { ...facts, ...(outcome === "fail" && { failure }), ...more };
}

/** Writes records as the commands would, through the recorder, with no test run. */
export async function historyOf(project, store) {
  const repo = await openRepo(project.root);
  const scrub = secretScrubber(repo.root, []);

  /** By default a whole run of the suites that `results` names, on main as it is committed. */
  function run(results, { branch = "main", source = "run", verdict, doubts = {}, files = {}, ...rest } = {}) {
    const { worktree = null, isUncommitted = false, hasOwnTests = false, narrowedBy = null, ...others } = rest;
    const { extent = narrowedBy ? "some" : "every-test", contractSuites = ["unit", "e2e"], ...facts } = others;
    const tests = Object.entries(results).map(([key, result]) => testOf(key, result));
    const names = [...new Set([...tests.map(({ suite }) => suite), ...Object.keys(doubts)])];
    const extents = Object.fromEntries(names.map((name) => [name, doubts[name] ? "some" : extent]));
    const isRed = tests.some(({ status, quarantinedUntil }) => status === "failed" && !quarantinedUntil);
    return withRecorder({ store, repo, scrub, isTestSide: () => false }, async (recorder) => {
      await recorder.addTests(tests);
      for (const [name, bytes] of Object.entries(files)) await recorder.addFile(name, bytes);
      const coverage = { worktree, isUncommitted, hasOwnTests, narrowedBy, extents, contractSuites };
      return {
        verdict: verdict ?? (isRed ? "red" : Object.keys(doubts).length > 0 ? "inconclusive" : "green"),
        suites: names.map((name) => {
          const doubt = doubts[name] ? { cause: "timeout", message: doubts[name] } : null;
          return { name, doubt, exitCode: 0, commands: [], durationMs: 5, output: null };
        }),
        ...{ findings: [], notes: [], probes: [], isolation: "none", contract: null, tree: null, commit: null },
        ...(source !== "import" && { coverage }),
        ...{ branch, source, startedAt: now(), patchDigest: newId() },
        ...facts,
      };
    });
  }

  async function job(fields, state = "done") {
    const row = await insertJob(store, { kind: "run", title: "A job", payload: "{}", ...fields }, "someone");
    const failure = state === "parked" ? { error_code: "BROKEN", reason: "The disk is full." } : {};
    await store.db
      .updateTable("jobs")
      .set({ state, ...failure })
      .where("id", "=", row.id)
      .execute();
    return row;
  }

  /** A queued session that began with the run `first`, and whose patches gave these results. */
  async function fix(first, results, { claims = 1 } = {}) {
    const id = newId();
    const last = await run(results, { branch: first.branch, source: "fix", onOffer: true });
    const issues = first.failures.map(({ name, suite, file }) => {
      const isFixed = results[`${suite}/${name}`] === "pass";
      const blank = { fixer: "rules", reason: "", turns: 0, spentUsd: 0, patch: null, candidates: [] };
      const delivery = isFixed ? { branch: `fairgreen/session-${id.slice(-8)}`, url: null } : undefined;
      const outcome = isFixed ? "fixed" : "unfixed";
      return { id: newId(), title: name, tests: [{ name, suite, file }], outcome, delivery, ...blank };
    });
    await job({ id, kind: "fix", session_id: id, run_id: first.id, claims });
    await insertSession(store, { id, run_id: first.id, asked_run_id: null, cap_micro_usd: 1, record: null });
    await saveRecord(store, {
      ...{ version: 1, id, state: "ended", stoppedBy: null, startedAt: now(), spentUsd: 0, budgetUsd: 1, folder: "" },
      ...{ run: first.id, finalRun: last.id, verdict: last.verdict, issues },
      queued: { requestedBy: "someone", schedule: null, base: first.branch, branch: null },
    });
    return { id };
  }

  /** A heal of a run's first cause. By default it is verified, and waits on its branch. */
  async function heal(failed, fields = {}) {
    const [{ id: clusterId, title }] = failed.clusters;
    const tests = failed.failures.filter(({ cluster }) => cluster === clusterId);
    const campaign = {
      ...{ id: newId(), state: "verified", reason: null, clusterId, title, label: "maintenance", runId: failed.id },
      ...{ requestedBy: "someone", createdAt: now(), updatedAt: now(), denial: null, patch: null, proposal: null },
      ...{ review: null, verification: null, overwritten: [], isReverting: false, events: [] },
      tests: tests.map(({ suite, id, file, name }) => ({ suite, id, file, name })),
      delivery: { to: "branch", branch: `fairgreen/heal-${clusterId.slice(-8)}`, url: null },
      ...fields,
    };
    await insertCampaign(store, campaign, 1000);
    return campaign;
  }

  return { repo, store, run, job, fix, heal };
}
