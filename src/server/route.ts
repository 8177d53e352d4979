import type { Context } from "hono";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { Repo } from "../repo/repo.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { Caller } from "../store/members.ts";
import type { Page } from "../store/paging.ts";
import type { Role } from "../store/schema/members.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "./changes.ts";
import type { Telemetry } from "./telemetry.ts";

/** What every request of one server shares. */
export interface ServerContext {
  repo: Repo;
  store: Store;
  jobs: Jobs;
  from: Invocation;
  /** Whether people on other machines use it. */
  isShared: boolean;
  identify(token: string): Promise<Caller | null>;
  changes: Changes;
  telemetry: Telemetry;
  /** Gives the OpenAPI document. */
  describe(): object;
}

export function requireOwnFiles({ isShared }: ServerContext, remedy: string): void {
  if (!isShared) return;
  throw new Refusal("OTHER_CHECKOUT", { problem: "This server is shared, so its files are nobody's own.", remedy });
}

/** `from` names the caller, for the audit log. */
interface ApiCall<Query = unknown, Body = unknown> extends ServerContext {
  caller: Caller;
  /** The `{id}` of the path. */
  id: string;
  query: Query;
  body: Body;
  http: Context;
}

interface Operation<Query, Body, Reply extends z.ZodType> {
  summary: string;
  /** It changes nothing that a person relies on later, so it works where `.git` is read-only. Every `get` does. */
  keepsNothing?: true;
  query?: z.ZodType<Query> & z.ZodObject;
  body?: z.ZodType<Body>;
  /** For a body that is not JSON: its shape by media type. The handler reads it. */
  upload?: Record<string, z.ZodType>;
  /** The shape of a JSON reply, or the media type of any other. */
  reply: Reply | string;
  status?: 201 | 202;
  handle(call: ApiCall<Query, Body>): Promise<NoInfer<z.output<Reply>> | Response>;
}

/** One row of the table from which the router, the role check and the OpenAPI document are all made. */
export interface Route<Query = unknown, Body = unknown, Reply extends z.ZodType = z.ZodType>
  extends Operation<Query, Body, Reply> {
  method: "get" | "post" | "patch" | "delete";
  /** Below /api, with `{name}` for a parameter. */
  path: string;
  /** The least that may call it. */
  role: Role;
}

/** Every member may read. The handler's types are inferred from the schemas beside it. */
export function get<Query, Body, Reply extends z.ZodType = z.ZodNever>(
  path: string,
  operation: Operation<Query, Body, Reply>,
): Route<Query, Body, Reply> {
  return { method: "get", path, role: "viewer", ...operation };
}

const changing =
  (method: Route["method"]) =>
  <Query, Body, Reply extends z.ZodType = z.ZodNever>(
    path: string,
    role: Role,
    operation: Operation<Query, Body, Reply>,
  ): Route<Query, Body, Reply> => ({ method, path, role, ...operation });

export const post = changing("post");
export const patch = changing("patch");
export const remove = changing("delete");

export const PAGE = {
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z
    .string()
    .regex(/^[\w:.-]{1,100}$/)
    .optional()
    .describe("The `next` of the page before"),
};

/** The store calls a cursor `before`. */
export function paged<Query extends { cursor?: string }>(query: Query): Query & { before?: string } {
  return { ...query, before: query.cursor };
}

export const DAYS = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

export const NEXT = z.string().nullable().describe("The cursor of the next page; null on the last");

/** The cursor of a list that is read in its own order, not newest first. */
export const POSITION = z.string().regex(/^\d{1,9}$/);

export const NAME = z.string().min(1).max(255);

export const REASON = z.string().max(2000);

/** Each list has its own name in the reply, as on the command line. */
export function named<Key extends string, T>(key: Key, page: Page<T>): Record<Key, T[]> & { next: string | null } {
  return { ...({ [key]: page.items } as Record<Key, T[]>), next: page.next };
}
