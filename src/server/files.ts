import path from "node:path";
import { Readable } from "node:stream";
import { getMimeType } from "hono/utils/mime";

/** No browser runs these. HTML and SVG are not among them. */
const HARMLESS = /^(image\/(png|jpeg|gif|webp)|video\/(webm|mp4))$/;
const TEXT = /\.(log|txt|md|patch|diff|json|jsonl|xml|ya?ml)$/i;

/** A file that a test made. Whatever its name or content, it never runs as the page. */
export function untrustedFile(name: string, content: Readable | Uint8Array): Response {
  const media = getMimeType(name.toLowerCase()) ?? "";
  const inertType = TEXT.test(name) ? "text/plain; charset=utf-8" : "application/octet-stream";
  const body =
    content instanceof Readable ? (Readable.toWeb(content) as ReadableStream) : (content as Uint8Array<ArrayBuffer>);
  return new Response(body, {
    headers: {
      "Content-Type": HARMLESS.test(media) ? media : inertType,
      "Content-Disposition": `attachment; filename="${path.posix.basename(name).replace(/[^\w.-]/g, "_")}"`,
      "Content-Security-Policy": "sandbox; default-src 'none'",
    },
  });
}
