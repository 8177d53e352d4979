import fs from "node:fs";
import path from "node:path";
import { afterAll } from "vitest";
import { Ledger } from "../../src/budget/ledger.ts";
import { insertSession } from "../../src/store/sessions.ts";
import { CAMPAIGN_CAP, SESSION_CAP } from "../../src/store/spending/caps.ts";
import { newId, now, openLocalStore } from "../../src/store/store.ts";
import { IN_MEMORY } from "./project.ts";

/** For a whole test file. Gives a function that opens the books of a new project in one database. */
export function sharedBooks() {
  const stateDir = fs.mkdtempSync(path.join(IN_MEMORY, "fairgreen-test-"));
  afterAll(() => fs.rmSync(stateDir, { recursive: true, force: true }));
  return async () => {
    const store = { ...(await openLocalStore({ stateDir })), projectId: newId() };
    const insert = (table, row) =>
      store.db
        .insertInto(table)
        .values({ project_id: store.projectId, ...row })
        .execute();
    await store.db.insertInto("projects").values({ id: store.projectId, name: newId(), created_at: now() }).execute();
    const runId = newId();
    const counts = { duration_ms: 0, total: 1, passed: 0, failed: 1, skipped: 0 };
    await insert("runs", { id: runId, started_at: now(), source: "fix", verdict: "red", evidence: "", ...counts });
    const sharing = (more) => ({
      maxBudgetUsd: 50,
      signal: new AbortController().signal,
      scrub: (text) => text,
      ...more,
    });
    return {
      store,
      runId,
      /** Each call of the result stands for another process. */
      async session(usd, shared) {
        const id = newId();
        await insertSession(store, { id, run_id: runId, asked_run_id: null, cap_micro_usd: usd * 1e6, record: null });
        return (on = store) => new Ledger(on, id, SESSION_CAP, shared === null ? undefined : sharing(shared));
      },
      async campaign(tokens, shared) {
        const id = newId();
        await insert("clusters", { id, signature: id, title: "t", first_run_id: runId, last_run_id: runId });
        const caps = { cap_tokens: tokens, committed_tokens: 0 };
        await insert("campaigns", { id, cluster_id: id, state: "proposing", revision: 0, record: "{}", ...caps });
        return () => new Ledger(store, id, CAMPAIGN_CAP, sharing(shared));
      },
    };
  };
}
