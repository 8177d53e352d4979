import path from "node:path";
import { type Dialect, Kysely } from "kysely";
import { v7 } from "uuid";
import type { Repo } from "../repo/repo.ts";
import { type Blobs, folderBlobs } from "./blobs.ts";
import { DatabaseBlobs } from "./database-blobs.ts";
import { laptopBlobs } from "./laptop-blobs.ts";
import { migrate } from "./migrations.ts";
import type { Tables } from "./tables.ts";
import { teamDatabaseUrl } from "./team-mode.ts";

export type Engine = "sqlite" | "postgres";

export interface Store {
  engine: Engine;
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

/** `work` must use the store that it is given: SQLite has one connection. */
export function inTransaction<T>(store: Store, work: (store: Store) => Promise<T>): Promise<T> {
  return store.db.transaction().execute((db) => work({ ...store, db, blobs: store.blobs.within(db) }));
}

const databases = new Map<string, Promise<Kysely<Tables>>>();

/** Once in a process: a second SQLite connection would block the event loop that the first needs to commit. */
function openDatabase(engine: Engine, address: string, dialect: () => Promise<Dialect>): Promise<Kysely<Tables>> {
  const open = async (): Promise<Kysely<Tables>> => {
    try {
      const db = new Kysely<Tables>({ dialect: await dialect() });
      await migrate(db, engine);
      return db;
    } catch (error) {
      databases.delete(address);
      throw error;
    }
  };
  const database = databases.get(address) ?? open();
  databases.set(address, database);
  return database;
}

async function projectIdOf(db: Kysely<Tables>, name: string): Promise<string> {
  const known = db.selectFrom("projects").select("id").where("name", "=", name);
  const project = await known.executeTakeFirst();
  if (project) return project.id;
  await db
    .insertInto("projects")
    .values({ id: newId(), name, created_at: now() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await known.executeTakeFirstOrThrow()).id;
}

/** This clone's own records, in team mode too. */
export async function openLocalStore({ stateDir }: Repo): Promise<Store> {
  const file = path.join(stateDir, "fairgreen.db");
  const db = await openDatabase("sqlite", file, async () => (await import("./sqlite.ts")).sqliteDialect(file));
  const projectId = await projectIdOf(db, "local");
  const blobs = laptopBlobs(folderBlobs(path.join(stateDir, "blobs")), db, projectId);
  return { engine: "sqlite", db, blobs, projectId };
}

/** A server or worker stays with the project that its tokens and jobs belong to, whatever config it reads later. */
const projectNames = new Map<string, string>();

export async function openTeamStore(repo: Repo, url: string): Promise<Store> {
  const name = projectNames.get(repo.stateDir) ?? (await (await import("./project-name.ts")).projectName(repo));
  projectNames.set(repo.stateDir, name);
  const db = await openDatabase("postgres", url, async () => (await import("./postgres.ts")).postgresDialect(url));
  const projectId = await projectIdOf(db, name);
  return { engine: "postgres", db, blobs: new DatabaseBlobs(db, projectId), projectId };
}

/** For a caller that has something to wait for before it can open the store. */
export async function loadDriver(): Promise<void> {
  await (teamDatabaseUrl() ? import("./postgres.ts") : import("./sqlite.ts"));
}

export async function openStore(repo: Repo): Promise<Store> {
  const url = teamDatabaseUrl();
  return url ? openTeamStore(repo, url) : openLocalStore(repo);
}
