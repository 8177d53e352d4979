import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { lstat } from "../base/files.ts";
import { errorCode } from "../base/refusal.ts";

/*
 * A folder's lock is the operating system's lock on an empty file in it. So it holds across process namespaces, ends
 * with its holder, and is not passed to children. Node cannot take such a lock, and SQLite can.
 * Nothing else may open that file: a process that closes it loses its locks on it.
 */
const LOCK_FILE = "lock";

const ALONE = "pragma journal_mode = memory; begin exclusive";
const SHARED = "begin; pragma schema_version";
/** A sweep holds a folder only while it renames it. */
const SHARED_PATIENTLY = `pragma busy_timeout = 30000; ${SHARED}`;

const SQLITE_BUSY = 5;
const SQLITE_NOTADB = 26;

export type Release = () => void;

/** The garbage collector would close a connection that nothing refers to. */
const connections = new Set<object>();

function identity(file: string): string | undefined {
  const stats = lstat(file);
  return stats && `${stats.ino} ${stats.ctimeMs}`;
}

/** `gone`: the file was removed meanwhile, so a lock on it would keep nobody out. */
function lockFile(file: string, statement: string): Release | "busy" | "gone" {
  const expected = identity(file);
  if (!expected) return "gone";
  let connection: InstanceType<typeof DatabaseSync> | undefined;
  try {
    connection = new DatabaseSync(file);
    connection.exec(statement);
  } catch (error) {
    connection?.close();
    const { errcode } = error as { errcode?: number };
    // Something wrote into the file, so nobody can hold it.
    if (errcode === SQLITE_NOTADB && identity(file) === expected) fs.rmSync(file, { force: true });
    if (identity(file) !== expected) return "gone";
    if (errcode === SQLITE_BUSY) return "busy";
    // The system's own error names the file and the cause, and SQLite's does not.
    fs.accessSync(file, fs.constants.W_OK);
    throw error;
  }
  const locked = connection;
  connections.add(locked);
  const release = (): void => void (connections.delete(locked) && locked.close());
  if (identity(file) === expected) return release;
  release();
  return "gone";
}

function lockFolder(folder: string, statement: string): Release | null {
  const file = path.join(folder, LOCK_FILE);
  for (;;) {
    fs.mkdirSync(folder, { recursive: true });
    try {
      fs.writeFileSync(file, "", { flag: "wx" });
    } catch (error) {
      const wasRemoved = errorCode(error) === "ENOENT" && !lstat(folder);
      if (errorCode(error) !== "EEXIST" && !wasRemoved) throw error;
    }
    const outcome = lockFile(file, statement);
    if (outcome !== "gone") return outcome === "busy" ? null : outcome;
  }
}

/** Makes the folder, and returns the way to release it; null if it is taken, by this process too. */
export function tryLock(folder: string): Release | null {
  return lockFolder(folder, ALONE);
}

/** Makes the folder, and keeps `tryLock` from it. Any number of processes can do so at once. */
export function share(folder: string): Release {
  for (;;) {
    const release = lockFolder(folder, SHARED_PATIENTLY);
    if (release) return release;
  }
}

/** True if the folder has a lock, and nobody holds it alone. Asking makes nothing. */
export function isLetGo(folder: string): boolean {
  const outcome = lockFile(path.join(folder, LOCK_FILE), SHARED);
  if (typeof outcome === "string") return false;
  outcome();
  return true;
}

/** Runs a job while no other runs under the same folder. */
export async function exclusively<T>(folder: string, job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let release = tryLock(folder);
  for (; !release; release = tryLock(folder)) {
    signal?.throwIfAborted();
    await setTimeout(20 + Math.random() * 60);
  }
  try {
    return await job();
  } finally {
    release();
  }
}
