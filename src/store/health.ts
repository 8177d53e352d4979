import { sql } from "kysely";
import type { Store } from "./store.ts";

const HEALTH_TIMEOUT_MS = 2000;

/** The store waits a minute for a database that restarts. A probe does not. */
export function isReachable({ db }: Store): Promise<boolean> {
  return new Promise((resolve) => {
    setTimeout(resolve, HEALTH_TIMEOUT_MS, false).unref();
    sql`select 1`.execute(db).then(
      () => resolve(true),
      () => resolve(false),
    );
  });
}
