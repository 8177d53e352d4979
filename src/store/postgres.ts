import { setTimeout as sleep } from "node:timers/promises";
import { type Dialect, PostgresDialect, type PostgresPoolClient } from "kysely";
import pg from "pg";
import { errorCode } from "../base/refusal.ts";
import { unreachable } from "./connection-problems.ts";
import { storable } from "./parameters.ts";
import { SCHEMA } from "./team-mode.ts";

const MAX_CONNECTIONS = 8;
const CONNECT_TIMEOUT_MS = 30_000;
const RESTART_PATIENCE_MS = 60_000;
const RECONNECT_PAUSE_MS = 250;

/** Missing rights, a read-only replica, a full disk: matters for the database's owner. */
const DENIED = /^(42501|25006|3F000|53100)$/;

const SESSION_SETTINGS = [
  `set search_path = ${SCHEMA}`,
  // A machine that freezes in a transaction would hold its locks for good.
  "set idle_in_transaction_session_timeout = '5min'",
  // Our queries are short. Compiling one whose cost the planner overrates takes longer than running it.
  "set jit = off",
].join("; ");

/** Counts, sums and money arrive as text. All of ours are far below 2^53. */
function numberTypes(): pg.CustomTypesConfig {
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  return types;
}

/** The server is down, stopping or starting. Any other answer of its own would be the same on another try. */
function isOutage(error: unknown): boolean {
  return !(error instanceof pg.DatabaseError) || /^(08|57P0[123]|53300)/.test(error.code ?? "");
}

/** Hands out connections that ride out a restart of the server, wherever that cannot repeat a write. */
class PatientPool {
  private readonly pool: pg.Pool;
  private readonly prepared = new WeakSet<pg.PoolClient>();
  private wasReached = false;

  constructor(connectionString: string) {
    this.pool = new pg.Pool({
      connectionString,
      application_name: "fairgreen",
      types: numberTypes(),
      max: MAX_CONNECTIONS,
      allowExitOnIdle: true,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    });
    // A lost connection fails its query too. Left unheard, the event would end the process.
    this.pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  private async acquire(): Promise<pg.PoolClient> {
    const deadline = Date.now() + RESTART_PATIENCE_MS;
    for (;;) {
      let client: pg.PoolClient | undefined;
      try {
        client = await this.pool.connect();
        if (!this.prepared.has(client)) await client.query(SESSION_SETTINGS);
        this.prepared.add(client);
        this.wasReached = true;
        return client;
      } catch (error) {
        client?.release(true);
        if (!this.wasReached || !isOutage(error) || Date.now() > deadline) throw unreachable(error);
        await sleep(RECONNECT_PAUSE_MS);
      }
    }
  }

  async connect(): Promise<PostgresPoolClient> {
    let client: pg.PoolClient | null = await this.acquire();
    let isFirst = true;
    const query = async (text: string, parameters: readonly unknown[]): Promise<pg.QueryResult | object> => {
      const canRepeat = isFirst && /^\s*(select|begin|start transaction)\b/i.test(text);
      isFirst = false;
      for (let tries = canRepeat ? MAX_CONNECTIONS + 1 : 1; client; tries--) {
        try {
          return await client.query(text, parameters.map(storable));
        } catch (error) {
          if (!isOutage(error)) throw DENIED.test(errorCode(error) ?? "") ? unreachable(error) : error;
          client.release(true);
          client = null;
          if (tries === 1) throw unreachable(error);
          client = await this.acquire();
        }
      }
      // The server rolls back the transaction of a connection that it has lost.
      if (text === "rollback") return { command: "ROLLBACK" };
      throw unreachable("the connection was lost");
    };
    return { query, release: (discard?: boolean) => client?.release(discard) } as PostgresPoolClient;
  }

  end(): Promise<void> {
    return this.pool.end();
  }
}

/** The only place that knows which PostgreSQL client is used. */
export function postgresDialect(url: string): Dialect {
  return new PostgresDialect({ pool: new PatientPool(url) });
}
