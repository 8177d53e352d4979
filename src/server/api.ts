import { type Context, Hono, type MiddlewareHandler } from "hono";
import { Refusal } from "../base/refusal.ts";
import { readOnlyRefusal } from "../jobs/jobs.ts";
import { requireRole } from "../members/access.ts";
import type { Caller } from "../store/members.ts";
import { readJsonBody } from "./body.ts";
import { invalidRequest, parsed } from "./errors.ts";
import type { Route, ServerContext } from "./route.ts";

interface ApiEnv {
  Variables: { caller: Caller };
}

export function tokenOf(http: Context): string {
  return /^Bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1] ?? "";
}

/** No cookie is used: a browser sends a cookie of localhost to every port, such as that of the app under test. */
export function signedIn(site: Pick<ServerContext, "identify">): MiddlewareHandler<ApiEnv> {
  return async (http, next) => {
    const token = tokenOf(http);
    const caller = token && (await site.identify(token));
    if (!caller) {
      throw new Refusal(token ? "TOKEN_INVALID" : "TOKEN_MISSING", {
        problem: token ? "That token is not known here, or it was revoked." : "This needs a token.",
        remedy: "Open the link that `fairgreen serve` printed, or send `Authorization: Bearer TOKEN`.",
      });
    }
    http.set("caller", caller);
    await next();
  };
}

async function answer(site: ServerContext, route: Route, http: Context<ApiEnv>): Promise<Response> {
  const caller = http.get("caller");
  requireRole(caller, route.role);
  if (site.repo.isReadOnly && route.method !== "get" && !route.keepsNothing)
    throw readOnlyRefusal("this would be lost");
  if (http.req.url.includes("%00")) throw invalidRequest("The address holds a NUL character.");
  const reply = await route.handle({
    ...site,
    caller,
    http,
    id: http.req.param("id") ?? "",
    from: { ...site.from, member: caller.name },
    query: route.query && parsed(route.query, http.req.query()),
    body: route.body && parsed(route.body, await readJsonBody(http.req.raw)),
  });
  return typeof route.reply === "string" ? (reply as Response) : http.json(reply as object, route.status ?? 200);
}

/** No body is read before the token and the role are checked. */
export function apiOf(site: ServerContext, routes: readonly Route[]): Hono<ApiEnv> {
  const api = new Hono<ApiEnv>().use(signedIn(site));
  for (const route of routes) {
    const pattern = route.path.replace("{file}", ":file{.+}").replace(/\{(\w+)\}/g, ":$1");
    api.on(route.method, pattern, (http) => answer(site, route, http));
  }
  return api.all("*", () => {
    throw new Refusal("ROUTE_NOT_FOUND", {
      problem: "There is no such route.",
      remedy: "/api/openapi.json lists them.",
    });
  });
}
