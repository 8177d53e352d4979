import { sql } from "kysely";
import { type RowValues, readRows } from "./rows.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

export function readSightings(store: Store, suite: string, tests: string[]): Promise<Tables["sightings"][]> {
  return readRows(store, "sightings", { suite, test_key: tests });
}

export async function saveSightings({ db, projectId }: Store, rows: RowValues<"sightings">[]): Promise<void> {
  await db
    .insertInto("sightings")
    .values(rows.map((row) => ({ ...row, project_id: projectId })))
    .onConflict((conflict) =>
      conflict.columns(["project_id", "suite", "test_key"]).doUpdateSet({ content: sql`excluded.content` }),
    )
    .execute();
}
