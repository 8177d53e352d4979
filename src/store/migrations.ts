import { type Kysely, sql } from "kysely";
import type { Tables } from "./tables.ts";
import { requireKnownVersion } from "./versioned.ts";

/** One list of statements per version, in SQL that SQLite and PostgreSQL share. A released version is never edited. */
const MIGRATIONS: readonly string[][] = [
  [
    "create table projects (id text primary key, created_at text not null)",
    `create table runs (
      id text primary key, project_id text not null references projects,
      started_at text not null, duration_ms integer not null, source text not null, verdict text not null,
      branch text, head_commit text,
      total integer not null, passed integer not null, failed integer not null, skipped integer not null,
      evidence text not null)`,
    "create index runs_by_project on runs (project_id, id)",
    `create table clusters (
      id text primary key, project_id text not null references projects,
      signature text not null, title text not null, first_run_id text not null, last_run_id text not null,
      unique (project_id, signature))`,
    `create table test_results (
      project_id text not null, run_id text not null, position integer not null,
      suite text not null, test_id text not null, status text not null, duration_ms integer not null,
      flaky integer not null, cluster_id text,
      primary key (run_id, position))`,
    `create table fix_sessions (
      id text primary key, project_id text not null references projects,
      started_at text not null, ended_at text, run_id text not null references runs,
      cap_micro_usd bigint not null, committed_micro_usd bigint not null, record text)`,
    `create table ledger (
      id text primary key, project_id text not null references projects,
      session_id text not null references fix_sessions, issue_id text not null, subject text not null,
      at text not null, model text not null, state text not null,
      reserved_micro_usd bigint not null, charged_micro_usd bigint not null,
      input_tokens integer not null, cached_tokens integer not null, output_tokens integer not null, reason text)`,
    "create index ledger_by_session on ledger (session_id)",
    `create table unfixed_streaks (
      project_id text not null references projects, suite text not null, test_id text not null, fixers text not null,
      sessions integer not null, last_run_id text not null,
      primary key (project_id, suite, test_id, fixers))`,
    `create table attempts (
      id text primary key, project_id text not null references projects,
      at text not null, agent text not null, subject text not null, input text not null,
      label text, evidence text not null)`,
    "create index attempts_by_input on attempts (project_id, input)",
    `create table audit (
      id text primary key, project_id text not null references projects,
      at text not null, actor text not null, action text not null, subject text not null, reason text)`,
    "create index audit_by_subject on audit (project_id, action, subject)",
  ],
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
