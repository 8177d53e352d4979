import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "@photostructure/sqlite";
import { type Dialect, SqliteDialect, type SqliteStatement } from "kysely";
import { messageOf } from "../base/refusal.ts";
import { storable } from "./parameters.ts";

type SqliteConnection = InstanceType<typeof DatabaseSync>;

const BUSY_TIMEOUT_MS = 30_000;
/** Holds what one batch of a large import changes. */
const PAGE_CACHE_KILOBYTES = 24 * 1024;

function prepare(connection: SqliteConnection, sql: string): SqliteStatement {
  // On a full disk SQLite has rolled back by itself, and a second rollback's error would hide the first.
  if (sql === "rollback" && !connection.isTransaction) return prepare(connection, "select 1");
  // A transaction that reads and then writes fails at once, whatever the timeout, unless it takes the lock first.
  const statement = connection.prepare(sql === "begin" ? "begin immediate" : sql);
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => statement.all(...parameters.map(storable)),
    run: (parameters) => statement.run(...parameters.map(storable)),
    iterate: (parameters) => statement.iterate(...parameters.map(storable)),
  };
}

/** Switching to WAL does not wait for other connections, so two first commands at once need a retry. */
async function switchToWal(connection: SqliteConnection): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return connection.exec("pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on");
    } catch (error) {
      if (attempt === 100 || !/locked|busy/i.test(messageOf(error))) throw error;
      await sleep(50);
    }
  }
}

/** A batch's insert takes megabytes outside the heap, freed only by a full collection. So a run of equal ones shares it. */
function dialectOf(connection: SqliteConnection): Dialect {
  let last: { sql: string; statement: SqliteStatement } | undefined;
  const reuse = (sql: string): SqliteStatement => {
    if (last?.sql !== sql || !sql.startsWith("insert")) last = { sql, statement: prepare(connection, sql) };
    return last.statement;
  };
  return new SqliteDialect({ database: { close: () => connection.close(), prepare: reuse } });
}

export async function sqliteDialect(file: string): Promise<Dialect> {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const connection = new DatabaseSync(file);
  connection.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
  await switchToWal(connection);
  connection.exec(`pragma cache_size = -${PAGE_CACHE_KILOBYTES}`);
  return dialectOf(connection);
}

/** For a file in a folder that cannot be written. */
export function readOnlySqliteDialect(file: string): Dialect {
  // SQLite cannot make the log's files there. Where there are none, nobody has the database open.
  const address = `${pathToFileURL(file)}${fs.existsSync(`${file}-wal`) ? "" : "?immutable=1"}`;
  const connection = new DatabaseSync(address, { readOnly: true });
  connection.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
  return dialectOf(connection);
}
