import { Hono } from "hono";
import type { Logger } from "../base/logger.ts";
import { isReachable } from "../store/health.ts";
import { holderOf } from "../store/members.ts";
import type { Store } from "../store/store.ts";
import { signedIn } from "./api.ts";
import { errorReply } from "./errors.ts";
import { strictHeaders } from "./guards.ts";
import { type Listening, listen } from "./listen.ts";
import { Telemetry } from "./telemetry.ts";

/** What every listening process begins with. A probe knows no name and no token, and learns one bit. */
export function observedApp(store: Store, telemetry: Telemetry): Hono {
  return new Hono()
    .use(telemetry.watch, strictHeaders)
    .get("/healthz", async (http) =>
      (await isReachable(store)) ? http.json({ status: "ok" }) : http.json({ status: "no-database" }, 503),
    )
    .onError(errorReply);
}

/** For a worker: /healthz and /api/metrics, as a server has them. */
export function serveHealth(store: Store, logger: Logger, at: { port: number; host: string }): Promise<Listening> {
  const telemetry = new Telemetry(logger);
  const withToken = signedIn({ identify: (token) => holderOf(store, token) });
  const app = observedApp(store, telemetry).get("/api/metrics", withToken, () => telemetry.metrics(store));
  return listen(app, at.port, at.host);
}
