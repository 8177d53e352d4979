import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { version } from "../../package.json";
import { ErrorReply } from "./errors.ts";
import type { Route } from "./route.ts";

type Content = Record<string, { schema: z.ZodType }>;

const json = (schema: z.ZodType): Content => ({ "application/json": { schema } });

function bodyOf({ body, upload }: Route): Content | undefined {
  if (!upload) return body && json(body);
  return Object.fromEntries(Object.entries(upload).map(([type, schema]) => [type, { schema }]));
}

export function openApiDocument(operations: Record<string, Route>): object {
  const document = new OpenAPIHono();
  document.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const [operationId, route] of Object.entries(operations)) {
    const { method, summary, role, reply, query } = route;
    const parameters = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()]);
    const content = bodyOf(route);
    document.openAPIRegistry.registerPath({
      operationId,
      method,
      summary,
      path: `/api${route.path}`,
      description: `Needs the role ${role}.`,
      "x-role": role,
      request: { params: z.object(Object.fromEntries(parameters)), query, body: content && { content } },
      responses: {
        [route.status ?? 200]: {
          description: "Done",
          content: typeof reply === "string" ? { [reply]: { schema: z.string() } } : json(reply),
        },
        default: { description: "Refused", content: json(ErrorReply) },
      },
    });
  }
  return document.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Fairgreen", version },
    security: [{ token: [] }],
  });
}
