import { isIPv6 } from "node:net";
import path from "node:path";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { globSync } from "tinyglobby";
import { readBytes } from "../base/files.ts";
import { packageRoot } from "../base/install.ts";
import { openLogger } from "../base/logger.ts";
import { sha256 } from "../base/text.ts";
import { startBackground } from "../jobs/background.ts";
import { type Jobs, openJobs } from "../jobs/jobs.ts";
import { isTeamMode, localUser } from "../members/access.ts";
import type { Invocation } from "../runs/invocation.ts";
import { holderOf, newSecret } from "../store/members.ts";
import { apiOf } from "./api.ts";
import { Changes } from "./changes.ts";
import { LOOPBACK_NAMES, ownSiteOnly } from "./guards.ts";
import { observedApp } from "./health.ts";
import { listen } from "./listen.ts";
import { openApiDocument } from "./openapi.ts";
import type { ServerContext } from "./route.ts";
import { OPERATIONS, ROUTES } from "./routes/table.ts";
import { Telemetry } from "./telemetry.ts";

/** The built page is read once, so no request names a path on the disk. Each page's own URL gets index.html. */
function pageHandler(): Handler {
  const cwd = path.join(packageRoot, "dist", "web");
  const files = new Map(globSync("**", { cwd }).map((name) => [`/${name}`, readBytes(path.join(cwd, name))]));
  return (http) => {
    const isAsset = http.req.path.startsWith("/assets/");
    const name = isAsset || files.has(http.req.path) ? http.req.path : "/index.html";
    const bytes = files.get(name);
    if (!bytes) return http.text("Not found", 404);
    // An asset's name holds its hash.
    if (isAsset) http.header("Cache-Control", "public, max-age=31536000, immutable");
    return http.body(bytes as Uint8Array<ArrayBuffer>, 200, { "Content-Type": getMimeType(name) ?? "text/plain" });
  };
}

export interface ServeOptions {
  /** 0 takes any free one. */
  port: number;
  host?: string;
  /** The address that people open, where a proxy stands in front. */
  publicUrl?: URL;
}

interface Serving {
  url: string;
  port: number;
  /** Null in team mode, where everyone signs in with a personal token. */
  signInLink: string | null;
  close(): Promise<void>;
}

async function start(jobs: Jobs, options: ServeOptions): Promise<Serving> {
  const { host = "127.0.0.1", publicUrl } = options;
  const { repo, store } = jobs;
  const logger = openLogger("server");
  const user = await localUser(repo);
  // It lives in memory alone: no file holds it, for an agent on this machine to read.
  const localToken = isTeamMode() ? null : newSecret();
  const hostInUrl = isIPv6(host) ? `[${host}]` : host;
  const site: ServerContext = {
    isShared: jobs.isTeam || publicUrl !== undefined || !LOOPBACK_NAMES.includes(hostInUrl),
    repo,
    store,
    jobs,
    changes: new Changes(store),
    telemetry: new Telemetry(logger),
    // A decision that has begun is seen through, also while the server stops.
    from: {
      cwd: repo.root,
      signal: new AbortController().signal,
      progress: () => {},
      say: (line) => logger.info(line),
    },
    identify: async (token) => (localToken && sha256(token) === sha256(localToken) ? user : holderOf(store, token)),
    describe: () => openApiDocument(OPERATIONS),
  };
  const app = observedApp(store, site.telemetry)
    .use(ownSiteOnly(hostInUrl, publicUrl))
    .route("/api", apiOf(site, ROUTES))
    .get("*", pageHandler());
  const { port, close } = await listen(app, options.port, host);
  const background = await startBackground(jobs, logger).catch(async (error) => {
    await close();
    throw error;
  });
  const listensEverywhere = host === "0.0.0.0" || host === "::";
  const url = publicUrl?.origin ?? `http://${listensEverywhere ? "127.0.0.1" : hostInUrl}:${port}`;
  logger.info({ url, host, port }, "listening");
  if (repo.isReadOnly)
    logger.warn("`.git` is read-only: this server only runs and fixes, and lists only what ran here");
  return {
    url,
    port,
    signInLink: localToken && `${url}/#token=${localToken}`,
    async close(): Promise<void> {
      site.changes.close();
      await Promise.all([close(), background.stop()]);
      await jobs.queue.close();
      logger.info("stopped");
    },
  };
}

export async function serve(from: Invocation, options: ServeOptions): Promise<Serving> {
  const jobs = await openJobs(from.cwd, { worksAlone: true });
  try {
    return await start(jobs, options);
  } catch (error) {
    await jobs.queue.close();
    throw error;
  }
}
