import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import type { Invocation } from "../app/invocation.ts";
import { isTeamMode, localUser } from "../app/members/access.ts";
import { holderOf, newSecret } from "../app/members/tokens.ts";
import { isReachable } from "../app/views/gauges.ts";
import { openLogger } from "../base/logger.ts";
import { errorCode, messageOf, Refusal } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";
import { openRepo } from "../repo/repo.ts";
import { openStore } from "../store/store.ts";
import { apiOf } from "./api.ts";
import { Changes } from "./changes.ts";
import { errorReply } from "./errors.ts";
import { ownSiteOnly, strictHeaders } from "./guards.ts";
import { openApiDocument } from "./openapi.ts";
import { pageHandler } from "./page.ts";
import type { Site } from "./route.ts";
import { OPERATIONS, ROUTES } from "./routes/table.ts";
import { Telemetry } from "./telemetry.ts";

export interface ServeOptions {
  /** 0 takes any free one. */
  port: number;
  host?: string;
  /** The address that people open, where a proxy stands in front. */
  publicUrl?: URL;
}

export interface Serving {
  url: string;
  port: number;
  /** Null in team mode, where everyone signs in with a personal token. */
  signInLink: string | null;
  close(): Promise<void>;
}

function listen(server: Server, port: number, host: string): Promise<number> {
  return new Promise((resolve, reject) => {
    server.once("error", (error) => {
      const isTaken = errorCode(error) === "EADDRINUSE";
      const problem = isTaken ? `Port ${port} is in use.` : `Cannot listen there: ${messageOf(error)}.`;
      const remedy = isTaken
        ? "Choose another with --port, or any free one with --port 0."
        : "Check --host and --port.";
      reject(new Refusal(isTaken ? "PORT_IN_USE" : "CANNOT_LISTEN", { problem, remedy }));
    });
    server.listen(port, host, () => resolve((server.address() as AddressInfo).port));
  });
}

export async function serve(from: Invocation, { port, host = "127.0.0.1", publicUrl }: ServeOptions): Promise<Serving> {
  const repo = await openRepo(from.cwd);
  const [store, user] = await Promise.all([openStore(repo), localUser(repo)]);
  // It lives in memory alone, where an agent on this machine cannot read it.
  const localToken = isTeamMode() ? null : newSecret();
  const logger = openLogger("server");
  const site: Site = {
    ...{ changes: new Changes(store), telemetry: new Telemetry(logger), describe: () => openApiDocument(OPERATIONS) },
    ...{ repo, store, from: { ...from, progress: () => {}, say: (line) => logger.info(line) } },
    identify: async (token) => (localToken && sha256(token) === sha256(localToken) ? user : holderOf(store, token)),
  };
  const named = isIPv6(host) ? `[${host}]` : host;
  const app = new Hono()
    .use(site.telemetry.watch, strictHeaders)
    // A probe knows no name and no token, and learns one bit.
    .get("/healthz", async (http) =>
      (await isReachable(store)) ? http.json({ status: "ok" }) : http.json({ status: "no-database" }, 503),
    )
    .use(ownSiteOnly(named, publicUrl))
    .route("/api", apiOf(site, ROUTES))
    .get("*", pageHandler())
    .onError(errorReply);
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  const bound = await listen(server, port, host);
  const localUrl = `http://${/^(0\.0\.0\.0|::)$/.test(host) ? "127.0.0.1" : named}:${bound}`;
  const url = publicUrl?.origin ?? localUrl;
  logger.info({ url, host, port: bound }, "listening");
  return {
    url,
    port: bound,
    signInLink: localToken && `${url}/#token=${localToken}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
