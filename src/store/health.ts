import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Store } from "./store.ts";

const HEALTH_TIMEOUT_MS = 2000;

/** The store waits a minute for a database that restarts. A probe does not. */
export function isReachable({ db }: Store): Promise<boolean> {
  const answer = sql`select 1`.execute(db).then(Boolean, () => false);
  return Promise.race([answer, sleep(HEALTH_TIMEOUT_MS, false, { ref: false })]);
}
