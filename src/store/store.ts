import path from "node:path";
import { Kysely } from "kysely";
import { v7 } from "uuid";
import type { Repo } from "../repo/repo.ts";
import { type Blobs, folderBlobs } from "./blobs.ts";
import { migrate } from "./migrations.ts";
import { sqliteDialect } from "./sqlite.ts";
import type { Tables } from "./tables.ts";

export interface Store {
  db: Kysely<Tables>;
  blobs: Blobs;
  projectId: string;
}

/** Sorts by time of making. */
export function newId(): string {
  return v7();
}

export function now(): string {
  return new Date().toISOString();
}

async function localProjectId(db: Kysely<Tables>): Promise<string> {
  const read = async (from: Kysely<Tables>): Promise<string | undefined> =>
    (await from.selectFrom("projects").select("id").executeTakeFirst())?.id;
  const create = async (transaction: Kysely<Tables>): Promise<string> => {
    const id = newId();
    await transaction.insertInto("projects").values({ id, created_at: now() }).execute();
    return id;
  };
  return (await read(db)) ?? db.transaction().execute(async (locked) => (await read(locked)) ?? create(locked));
}

export async function openStore({ stateDir }: Repo): Promise<Store> {
  const db = new Kysely<Tables>({ dialect: await sqliteDialect(path.join(stateDir, "fairgreen.db")) });
  await migrate(db);
  return { db, blobs: folderBlobs(path.join(stateDir, "blobs")), projectId: await localProjectId(db) };
}
