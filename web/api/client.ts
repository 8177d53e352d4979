import { forThePage } from "./page-words.ts";
import { readToken } from "./token.ts";

export type Query = Record<string, string | number | boolean | null | undefined>;

/** A refusal of the server's. `status` is 0 where it could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}` : path;
}

async function refusalIn(response: Response): Promise<ApiError> {
  // A proxy in front of the server answers in its own way.
  const { error } = await response.json().catch(() => ({}));
  const { status } = response;
  return new ApiError(status, error?.code ?? "UNEXPECTED", error?.message ?? `The server answered ${status}.`);
}

/** `path` is below `/api`. Throws an `ApiError` unless the answer is a success. */
export async function request(path: string, init: RequestInit = {}, token = readToken()): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${token}` };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, "UNREACHABLE", "The server cannot be reached. Check that `fairgreen serve` is running.");
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

export async function send<Reply>(method: "POST" | "PATCH" | "DELETE", path: string, body?: object): Promise<Reply> {
  const content = body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await request(path, { method, ...content }).catch(({ status, code, message }: ApiError) => {
    throw new ApiError(status, code, forThePage(code, message));
  });
  return response.json();
}

export function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  return send("POST", path, body);
}
