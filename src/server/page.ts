import path from "node:path";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { globSync } from "tinyglobby";
import { readBytes } from "../base/files.ts";
import { packageRoot } from "../base/install.ts";

/** The built page is read once, so no request names a path on the disk. Each page's own URL gets index.html. */
export function pageHandler(): Handler {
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
