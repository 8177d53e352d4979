import { text } from "node:stream/consumers";
import { Refusal } from "../base/refusal.ts";
import { invalidRequest } from "./errors.ts";

const MAX_JSON_MEGABYTES = 1;

/** Refuses at once where the length is announced, and else at the first byte too many. */
export function limitedBody({ headers, body }: Request, megabytes: number): ReadableStream<Uint8Array> {
  const requireFits = (bytes: number): void => {
    if (bytes <= megabytes * 2 ** 20) return;
    throw new Refusal("BODY_TOO_LARGE", {
      problem: `The request is over ${megabytes} MB.`,
      remedy: "Send less at once.",
    });
  };
  requireFits(Number(headers.get("content-length")));
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      requireFits(size);
      output.enqueue(chunk);
    },
  });
  // Cancelling the request would close the connection before the refusal is sent.
  return (body ?? new Blob([]).stream()).pipeThrough(counter, { preventCancel: true });
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body || "{}");
  } catch {
    throw invalidRequest("The body is not JSON.");
  }
}

/** Every body is one flat object. PostgreSQL stores no NUL. */
export async function readJsonBody(request: Request): Promise<unknown> {
  const value = parseJson(await text(limitedBody(request, MAX_JSON_MEGABYTES)));
  const holdsNul = Object.values(value ?? {}).some((field) => typeof field === "string" && field.includes("\0"));
  if (holdsNul) throw invalidRequest("The body holds a NUL character.");
  return value;
}
