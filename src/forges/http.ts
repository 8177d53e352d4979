import { request } from "../base/http.ts";
import { errorCode, messageOf } from "../base/refusal.ts";
import { Postponed } from "../queue/postponed.ts";

const TIMEOUT_MS = 30_000;
const MINUTE_MS = 60_000;

interface Service {
  name: string;
  /** Starts the codes of its errors. */
  code: string;
  signal: AbortSignal;
  /** Called where the request surely had no effect, before the job is postponed. */
  onTurnedAway?(): void;
}

interface Answer {
  status: number;
  text: string;
}

/** No connection was made, so no byte of the request left. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT|.*CERT.*|UNABLE_TO_VERIFY.*)$/;

/** How long a rate limit asks to wait, or null if the answer is none. GitHub also gives its limits as 403. */
function rateLimitMs({ status, headers }: Response, text: string): number | null {
  if (status !== 403 && status !== 429) return null;
  const asked = Number.parseInt(headers.get("retry-after") ?? "", 10);
  if (asked >= 0) return asked * 1000;
  const reset = Number.parseInt(headers.get("x-ratelimit-reset") ?? "", 10);
  if (headers.get("x-ratelimit-remaining") === "0" && reset > 0) return reset * 1000 - Date.now();
  return status === 429 || /rate limit/i.test(text) ? MINUTE_MS : null;
}

/** Postpones the job where the service is down or busy. No message names the URL, which may be a secret. */
export async function send(service: Service, url: string, init: RequestInit): Promise<Answer> {
  const { name, code, signal, onTurnedAway } = service;
  const unavailable = (why: string, pauseMs?: number): Postponed =>
    new Postponed(`${code}_UNAVAILABLE`, `${name} ${why}.`, pauseMs);
  const exchange = async (): Promise<[Response, string]> => {
    const response = await request(url, {
      ...init,
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    return [response, await response.text()];
  };
  const [response, text] = await exchange().catch((error: Error) => {
    signal.throwIfAborted();
    if (NEVER_SENT.test(errorCode(error.cause) ?? "")) onTurnedAway?.();
    throw unavailable(`cannot be reached: ${messageOf(error.cause ?? error.name)}`);
  });
  const pauseMs = rateLimitMs(response, text);
  if (pauseMs !== null || response.status === 503) onTurnedAway?.();
  if (pauseMs !== null) throw unavailable("asks for a pause", Math.min(pauseMs, 60 * MINUTE_MS));
  if (response.status >= 500) throw unavailable(`answered ${response.status}`);
  return { status: response.status, text };
}
