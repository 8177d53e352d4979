import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { globSync } from "tinyglobby";
import { afterAll } from "vitest";
import { freePort } from "./ports.ts";
import { need } from "./programs.ts";

const PASSWORD = "scratch-Passw0rd";

// Debian keeps the server's programs off the PATH.
const [initdb = "initdb"] = globSync("*/bin/initdb", { cwd: "/usr/lib/postgresql", absolute: true }).sort();
const postgres = initdb.replace(/initdb$/, "postgres");

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

/** Runs one statement on a connection of its own, and returns the rows. */
export async function query(url, text, parameters = []) {
  const client = new pg.Client({ connectionString: url, options: "-c search_path=fairgreen" });
  await client.connect();
  try {
    return (await client.query(text, parameters)).rows;
  } finally {
    await client.end();
  }
}

/** A real PostgreSQL on loopback, in a scratch folder. Benchmarks use it too, and must call `remove`. */
export async function startPostgres(settings = []) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-postgres-"));
  const user = { ...unprivileged(), cwd: folder };
  const [data, passwordFile] = [path.join(folder, "data"), path.join(folder, "password")];
  fs.writeFileSync(passwordFile, PASSWORD);
  if (user.uid) fs.chownSync(folder, user.uid, user.gid);
  const layout = ["-D", data, "-U", "owner", "--pwfile", passwordFile, "-A", "password", "-E", "UTF8", "--no-locale"];
  await promisify(execFile)(initdb, [...layout, "--no-sync"], user);

  const port = await freePort();
  const urlOf = (name) => `postgres://owner:${PASSWORD}@127.0.0.1:${port}/${name}`;
  const options = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", ...settings];
  let child = null;
  let databases = 0;
  const isUp = () => child.exitCode === null && child.signalCode === null;

  const server = {
    async start() {
      const args = ["-D", data, "-p", `${port}`, ...options.flatMap((option) => ["-c", option])];
      child = spawn(postgres, args, { ...user, stdio: "ignore" });
      while (!(await query(urlOf("postgres"), "select 1").catch(() => null))) {
        if (!isUp()) throw new Error("PostgreSQL did not start");
        await sleep(50);
      }
    },
    /** `crash` is PostgreSQL's immediate shutdown: it recovers from its log at the next start. */
    async stop({ crash = false } = {}) {
      if (!isUp()) return;
      child.kill(crash ? "SIGQUIT" : "SIGINT");
      await once(child, "exit");
    },
    async restart(how) {
      await server.stop(how);
      await server.start();
    },
    /** Returns the URL of a new, empty database. */
    async newDatabase() {
      const name = `team${++databases}`;
      await query(urlOf("postgres"), `create database ${name}`);
      return urlOf(name);
    },
    async remove() {
      await server.stop({ crash: true });
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** Call at the top of a test file. The function that it returns gives the file's one server, started at first use. */
export function sharedPostgres() {
  let server = null;
  afterAll(async () => (await server)?.remove());
  return (context) => {
    need(context, "postgresql", [initdb, "--version"]);
    server ??= startPostgres();
    return server;
  };
}
