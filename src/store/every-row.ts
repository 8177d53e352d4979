import { BATCH, inBatches } from "./paging.ts";
import { rowsIn } from "./rows.ts";
import type { Row } from "./schema/row.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

/** Oldest first, in a table of any size. */
export async function* everyRow<Name extends "runs" | "fix_sessions" | "campaigns" | "jobs">(
  store: Store,
  table: Name,
): AsyncGenerator<Tables[Name]> {
  const batch = rowsIn(store, table as "runs")
    .selectAll()
    .orderBy("id")
    .limit(BATCH);
  const after = (last?: Row): Promise<Row[]> => batch.where("id", ">", last?.id ?? "").execute();
  for await (const rows of inBatches(after)) yield* rows as Tables[Name][];
}
