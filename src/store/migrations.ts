import { type Kysely, sql } from "kysely";
import { APPEND_ONLY_AUDIT } from "./schema/append-only.ts";
import { DRAFTS_AND_TWINS_SCHEMA, HEAL_SCHEMA } from "./schema/heal.ts";
import { JOBS_SCHEMA } from "./schema/jobs.ts";
import { MEMBERS_SCHEMA } from "./schema/members.ts";
import { RECORDS_SCHEMA } from "./schema/records.ts";
import { SIGHTINGS_SCHEMA } from "./schema/sightings.ts";
import { STANDING_SCHEMA } from "./schema/standing.ts";
import { TEAM_SCHEMA } from "./schema/team.ts";
import type { Engine } from "./store.ts";
import type { Tables } from "./tables.ts";
import { SCHEMA } from "./team-mode.ts";
import { requireKnownVersion } from "./versioned.ts";

/** The statements of each version. Both engines share them, but for triggers. A released version is never edited. */
const MIGRATIONS: readonly ((engine: Engine) => string[])[] = [
  (engine) => [
    ...RECORDS_SCHEMA,
    ...HEAL_SCHEMA,
    ...JOBS_SCHEMA,
    ...MEMBERS_SCHEMA,
    ...SIGHTINGS_SCHEMA,
    ...TEAM_SCHEMA,
    ...APPEND_ONLY_AUDIT[engine],
  ],
  () => [...STANDING_SCHEMA],
  () => [...DRAFTS_AND_TWINS_SCHEMA],
];

/** Any number will do that other programs on the database are unlikely to pick. */
const MIGRATION_LOCK = 7_406_118_231;

async function currentVersion(db: Kysely<Tables>, engine: Engine): Promise<number> {
  const isPresent = {
    sqlite: sql`select 1 from sqlite_schema where name = 'migrations'`,
    postgres: sql`select 1 from pg_tables where schemaname = current_schema and tablename = 'migrations'`,
  };
  if ((await isPresent[engine].execute(db)).rows.length === 0) return 0;
  const latest = await db.selectFrom("migrations").select("version").orderBy("version", "desc").executeTakeFirst();
  requireKnownVersion("Fairgreen's database", latest?.version ?? 0, MIGRATIONS.length);
  return latest?.version ?? 0;
}

/** SQLite's transaction is a lock already. An owner may have made the schema for a user who could not. */
async function lockPostgres(transaction: Kysely<Tables>): Promise<void> {
  await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(transaction);
  const { rows } = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(transaction);
  if (rows.length === 0) await sql`create schema ${sql.id(SCHEMA)}`.execute(transaction);
}

export async function migrate(db: Kysely<Tables>, engine: Engine): Promise<void> {
  if ((await currentVersion(db, engine)) === MIGRATIONS.length) return;
  await db.transaction().execute(async (transaction) => {
    if (engine === "postgres") await lockPostgres(transaction);
    await sql`create table if not exists migrations (version integer primary key)`.execute(transaction);
    // Read again under the lock: another process may have got there first.
    for (let version = await currentVersion(transaction, engine); version < MIGRATIONS.length; version++) {
      for (const statement of MIGRATIONS[version]?.(engine) ?? []) await sql.raw(statement).execute(transaction);
      await transaction
        .insertInto("migrations")
        .values({ version: version + 1 })
        .execute();
    }
  });
}
