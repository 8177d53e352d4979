import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import type { Invocation } from "../app/invocation.ts";
import { isTeamMode, localUser } from "../app/members/access.ts";
import { holderOf, newSecret } from "../app/members/tokens.ts";
import { errorCode, messageOf, Refusal } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";
import { openRepo } from "../repo/repo.ts";
import { openStore } from "../store/store.ts";
import { apiOf } from "./api.ts";
import { statusOf } from "./errors.ts";
import { LOOPBACK_NAMES, ownSiteOnly, strictHeaders } from "./guards.ts";
import { pageHandler } from "./page.ts";
import type { Site } from "./route.ts";
import { ROUTES } from "./routes/table.ts";

export interface ServeOptions {
  /** 0 takes any free one. */
  port: number;
  host?: string;
  /** The address that people open, where a proxy stands in front. */
  publicUrl?: URL;
}

export interface Serving {
  url: string;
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
  const site: Site = {
    ...{ repo, store, from: { ...from, progress: () => {} } },
    identify: async (token) => (localToken && sha256(token) === sha256(localToken) ? user : holderOf(store, token)),
  };
  const name = /^(0\.0\.0\.0|::)$/.test(host) ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host.toLowerCase();
  const app = new Hono()
    .use(strictHeaders, ownSiteOnly([...LOOPBACK_NAMES, name], publicUrl))
    .route("/api", apiOf(site, ROUTES))
    .get("*", pageHandler())
    .onError((error, http) => {
      const refusal =
        error instanceof Refusal ? error : new Refusal("INTERNAL", { problem: error.message, remedy: "" });
      return http.json({ error: { code: refusal.code, message: refusal.message } }, statusOf(refusal));
    });
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  const bound = await listen(server, port, host);
  const url = publicUrl?.origin ?? `http://${name}:${bound}`;
  return {
    url,
    signInLink: localToken && `${url}/#token=${localToken}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
