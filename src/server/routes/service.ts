import { z } from "zod";
import { tokenOf } from "../api.ts";
import { get } from "../route.ts";

export const SERVICE_ROUTES = {
  watchChanges: get("/events", {
    summary: "Stream the topics that change",
    reply: "text/event-stream",
    handle: async ({ changes, identify, http }) =>
      changes.stream(http, async () => (await identify(tokenOf(http))) !== null),
  }),
  getMetrics: get("/metrics", {
    summary: "Show the metrics, for Prometheus",
    reply: "text/plain",
    handle: ({ telemetry, store }) => telemetry.metrics(store),
  }),
  getOpenApi: get("/openapi.json", {
    summary: "Describe this API",
    reply: z.record(z.string(), z.unknown()),
    handle: async ({ describe }) => ({ ...describe() }),
  }),
};
