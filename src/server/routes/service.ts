import { z } from "zod";
import { tokenOf } from "../api.ts";
import { route } from "../route.ts";

export const SERVICE_ROUTES = {
  watchChanges: route({
    method: "get",
    path: "/events",
    role: "viewer",
    summary: "Stream the topics that change",
    reply: "text/event-stream",
    handle: async ({ changes, identify, http }) =>
      changes.stream(http, async () => (await identify(tokenOf(http))) !== null),
  }),
  getMetrics: route({
    method: "get",
    path: "/metrics",
    role: "viewer",
    summary: "Show the metrics, for Prometheus",
    reply: "text/plain",
    handle: ({ telemetry, store }) => telemetry.metrics(store),
  }),
  getOpenApi: route({
    method: "get",
    path: "/openapi.json",
    role: "viewer",
    summary: "Describe this API",
    reply: z.record(z.string(), z.unknown()),
    handle: async ({ describe }) => ({ ...describe() }),
  }),
};
