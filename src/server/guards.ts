import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { Refusal } from "../base/refusal.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "connect-src 'self'",
  "img-src 'self' blob: data:",
  "media-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = {
  "Content-Security-Policy": POLICY,
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** A reply keeps a header that it set itself. */
export const strictHeaders: MiddlewareHandler = async (http, next) => {
  await next();
  for (const [name, value] of Object.entries(HEADERS)) {
    if (!http.res.headers.has(name)) http.res.headers.set(name, value);
  }
};

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** Another site's page can make its own name resolve to this machine. It cannot do that with a bare address. */
function isOwnName(name: string, bound: string, publicUrl: URL | undefined): boolean {
  if ([...LOOPBACK_NAMES, bound.toLowerCase(), publicUrl?.hostname].includes(name)) return true;
  return !LOOPBACK_NAMES.includes(bound) && isIP(name.replace(/^\[(.*)\]$/, "$1")) !== 0;
}

/** The Host's port is not checked, since a tunnel or a container may change it. No `X-Forwarded-` header is believed. */
export function ownSiteOnly(bound: string, publicUrl: URL | undefined): MiddlewareHandler {
  return (http, next) => {
    const host = (http.req.header("host") ?? "").toLowerCase();
    if (!isOwnName(host.replace(/:\d+$/, ""), bound, publicUrl)) {
      throw new Refusal("HOST_REFUSED", {
        problem: "This server does not answer to that name.",
        remedy: "Start it with --public-url, set to the address that people open.",
      });
    }
    const origin = http.req.header("origin");
    const isProxied = host === publicUrl?.host;
    const isOwnOrigin = origin === publicUrl?.origin || (!isProxied && origin === `http://${host}`);
    if (origin === undefined || isOwnOrigin) return next();
    throw new Refusal("ORIGIN_REFUSED", {
      problem: "Pages of other sites may not call this server.",
      remedy: "If this is the dashboard's own address, start the server with it as --public-url.",
    });
  };
}
