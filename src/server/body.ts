import { text } from "node:stream/consumers";
import { Refusal } from "../base/refusal.ts";
import { invalidRequest } from "./errors.ts";

const MAX_JSON_MEGABYTES = 1;

function requireFits(bytes: number, megabytes: number): void {
  if (bytes <= megabytes * 2 ** 20) return;
  throw new Refusal("BODY_TOO_LARGE", {
    problem: `The request is over ${megabytes} MB.`,
    remedy: "Send less at once.",
  });
}

/** Refuses at once where the length is announced, and else at the first byte too many. */
export async function* limitedBody({ headers, body }: Request, megabytes: number): AsyncGenerator<Uint8Array> {
  requireFits(Number(headers.get("content-length")), megabytes);
  let size = 0;
  try {
    // Cancelling the request would close the connection before the refusal is sent.
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      size += chunk.length;
      requireFits(size, megabytes);
      yield chunk;
    }
  } catch (error) {
    throw error instanceof Refusal ? error : invalidRequest("The sender broke off.");
  }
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
