import { APICallError } from "ai";
import { errorCode, messageOf } from "../base/refusal.ts";
import { clip } from "../base/text.ts";

interface CallFailure {
  message: string;
  /** Whether the provider may have done the work. If so, the call is charged at its reservation. */
  mayBeBilled: boolean;
  /** `request`: this conversation cannot go on. `session`: no call will work. */
  ends: "nothing" | "request" | "session";
  retryAfterMs: number | null;
}

const NEVER_CONNECTED = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "UND_ERR_CONNECT_TIMEOUT"]);

function neverConnected(error: unknown): boolean {
  return NEVER_CONNECTED.has(errorCode(error) ?? "") || (error instanceof Error && neverConnected(error.cause));
}

/** The header holds seconds or a date. */
function retryAfter(header: string | undefined): number | null {
  if (!header) return null;
  const milliseconds = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(milliseconds) ? null : Math.max(0, milliseconds);
}

export function classify(error: unknown): CallFailure {
  // The SDK wraps what goes wrong while it reads a reply.
  const isWrapped = APICallError.isInstance(error) && error.statusCode === 200 && error.cause instanceof Error;
  // An error inside a stream arrives as the provider's own object.
  const said = error instanceof Error ? messageOf(isWrapped ? error.cause : error) : JSON.stringify(error);
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode;
  if (!call || status === undefined || status < 400) {
    return { message: clip(said, 600), mayBeBilled: !neverConnected(error), ends: "nothing", retryAfterMs: null };
  }
  const isOutOfCredit = /insufficient_quota|credit balance/.test(call.responseBody ?? "");
  const isFatal = [401, 402, 403, 404].includes(status) || isOutOfCredit;
  return {
    message: `HTTP ${status}: ${clip(said, 600)}`,
    // A gateway that gave up waiting does not stop the model behind it.
    mayBeBilled: status === 504 || status === 524,
    ends: isFatal ? "session" : call.isRetryable ? "nothing" : "request",
    retryAfterMs: retryAfter(call.responseHeaders?.["retry-after"]),
  };
}
