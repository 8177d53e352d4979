import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import { errorCode, messageOf, Refusal } from "../base/refusal.ts";

export interface Listening {
  port: number;
  /** Requests under way get a few seconds to end. */
  close(): Promise<void>;
}

const GRACE_MS = 5000;

function cannotListen(error: Error, port: number): Refusal {
  if (errorCode(error) !== "EADDRINUSE") {
    const problem = `Cannot listen there: ${messageOf(error)}.`;
    return new Refusal("CANNOT_LISTEN", { problem, remedy: "Check --host and --port." });
  }
  const remedy = "Choose another with --port, or any free one with --port 0.";
  return new Refusal("PORT_IN_USE", { problem: `Port ${port} is in use.`, remedy });
}

export async function listen({ fetch }: Pick<Hono, "fetch">, port: number, host: string): Promise<Listening> {
  // Jobs call models from this process, with Node's own Request and Response.
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false }) as Server;
  await new Promise<void>((resolve, reject) => {
    server.once("error", (error) => reject(cannotListen(error, port))).listen(port, host, resolve);
  });
  const close = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      // A connection falls idle only once its reply has ended.
      setInterval(() => server.closeIdleConnections(), 100).unref();
      setTimeout(() => server.closeAllConnections(), GRACE_MS).unref();
    });
  return { port: (server.address() as AddressInfo).port, close };
}
