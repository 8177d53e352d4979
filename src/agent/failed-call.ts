import { APICallError } from "ai";
import * as z from "zod";
import { errorCode, messageOf } from "../base/refusal.ts";
import { clip } from "../base/text.ts";
import { type Trouble, troubleOf } from "./trouble.ts";

const MAX_MESSAGE_LENGTH = 600;

export interface FailedCall {
  kind: Trouble;
  message: string;
  /** Whether the provider may have done the work. If so, the call is charged at its reservation. */
  mayBeBilled: boolean;
  /** False if no connection was made. */
  wasReached: boolean;
  retryAfterMs: number | null;
}

const NO_CONNECTION =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT|ERR_INVALID_URL)$|CERT|SSL|TLS|UNABLE_TO_VERIFY/;

/** Usual behind a proxy that opens TLS. No wait cures it. */
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;
const HOW_TO_TRUST = "If a proxy signs it, name the proxy's certificate in NODE_EXTRA_CA_CERTS.";

/** An error inside a stream arrives as the provider's own object. */
const streamedError = z.object({
  message: z.string(),
  statusCode: z.int().optional().catch(undefined),
  code: z.int().optional().catch(undefined),
});

function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** The standard header holds seconds or a date. OpenAI's and Azure's has milliseconds, and Google's is in the body. */
function retryAfter(headers: Record<string, string>, body: string): number | null {
  const given = headers["retry-after"] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? "";
  const standard = /^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  const milliseconds = Number(headers["retry-after-ms"] ?? standard);
  return Number.isNaN(milliseconds) ? null : Math.max(0, milliseconds);
}

function turnedAway({ statusCode, message, responseBody = "", responseHeaders = {} }: APICallError): FailedCall {
  // The library finds no message in a body whose shape it does not expect, and a gateway's may hide the host's.
  const isTold = responseBody.includes(JSON.stringify(message).slice(1, -1)) && !/^$|returned error$/.test(message);
  const said = isTold || !responseBody ? message : responseBody.replace(/\s+/g, " ");
  return {
    kind: troubleOf(statusCode, `${message} ${responseBody.slice(0, 20_000)}`),
    message: `HTTP ${statusCode}: ${clip(said, MAX_MESSAGE_LENGTH)}`,
    // A gateway that gave up waiting does not stop the model behind it.
    mayBeBilled: statusCode === 504 || statusCode === 524,
    wasReached: true,
    retryAfterMs: retryAfter(responseHeaders, responseBody),
  };
}

/** `hadBegun`: some of the reply had come. */
export function failedCall(error: unknown, hadBegun: boolean): FailedCall {
  if (APICallError.isInstance(error) && (error.statusCode ?? 0) >= 400) return turnedAway(error);
  if (!(error instanceof Error)) {
    const { data } = streamedError.safeParse(error);
    const text = JSON.stringify(error) ?? "";
    const status = [data?.statusCode, data?.code].find((code = 0) => code >= 400 && code < 600);
    const kind = troubleOf(status, text);
    const message = clip(data?.message ?? text, MAX_MESSAGE_LENGTH);
    return { kind, message, mayBeBilled: hadBegun, wasReached: true, retryAfterMs: null };
  }
  const causes = causesOf(error);
  const wasReached = !causes.some(
    (cause) => NO_CONNECTION.test(errorCode(cause) ?? "") || /^Proxy /.test(cause.message),
  );
  const message = clip(messageOf(causes.findLast((cause) => cause.message) ?? error), MAX_MESSAGE_LENGTH);
  const failure: FailedCall = { kind: "overloaded", message, mayBeBilled: wasReached, wasReached, retryAfterMs: null };
  if (!causes.some((cause) => UNTRUSTED.test(errorCode(cause) ?? ""))) return failure;
  return { ...failure, kind: "account", message: `${message}. ${HOW_TO_TRUST}`, mayBeBilled: false };
}
