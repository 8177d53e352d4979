import { type Kysely, sql } from "kysely";
import { HEAL_SCHEMA } from "./schema/heal.ts";
import { JOBS_SCHEMA } from "./schema/jobs.ts";
import { MEMBERS_SCHEMA } from "./schema/members.ts";
import { RECORDS_SCHEMA } from "./schema/records.ts";
import { SIGHTINGS_SCHEMA } from "./schema/sightings.ts";
import { TEAM_SCHEMA } from "./schema/team.ts";
import type { Tables } from "./tables.ts";
import { requireKnownVersion } from "./versioned.ts";

/** One list of statements per version, in SQL that SQLite and PostgreSQL share. A released version is never edited. */
const MIGRATIONS: readonly string[][] = [
  [...RECORDS_SCHEMA, ...HEAL_SCHEMA, ...JOBS_SCHEMA, ...MEMBERS_SCHEMA, ...SIGHTINGS_SCHEMA, ...TEAM_SCHEMA],
];

async function currentVersion(db: Kysely<Tables>): Promise<number> {
  const latest = await db.selectFrom("migrations").select("version").orderBy("version", "desc").executeTakeFirst();
  requireKnownVersion("Fairgreen's database", latest?.version ?? 0, MIGRATIONS.length);
  return latest?.version ?? 0;
}

export async function migrate(db: Kysely<Tables>): Promise<void> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  if ((await currentVersion(db)) === MIGRATIONS.length) return;
  await db.transaction().execute(async (transaction) => {
    // Read again under the lock: another process may have got there first.
    for (let version = await currentVersion(transaction); version < MIGRATIONS.length; version++) {
      for (const statement of MIGRATIONS[version] ?? []) await sql.raw(statement).execute(transaction);
      await transaction
        .insertInto("migrations")
        .values({ version: version + 1 })
        .execute();
    }
  });
}
