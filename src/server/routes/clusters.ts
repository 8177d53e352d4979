import { z } from "zod";
import { listClusters, triageCluster, triageClusters } from "../../commands/triage/clusters.ts";
import { quarantineTest, releaseTest } from "../../commands/triage/quarantine.ts";
import { Cluster, ClusterSummary, Label } from "../../commands/triage/shapes.ts";
import { clusterDetail } from "../../commands/views/details.ts";
import { Quarantine } from "../../store/shapes.ts";
import { listQuarantines } from "../../store/triage/quarantine.ts";
import { get, NAME, NEXT, named, PAGE, paged, post, REASON } from "../route.ts";

const TEST = { test: z.string().describe("Its id or its name"), suite: NAME.optional() };

export const CLUSTER_ROUTES = {
  listClusters: get("/clusters", {
    summary: "List the clusters, newest first",
    query: z.object({ ...PAGE, status: ClusterSummary.shape.status.optional(), run: NAME.optional() }),
    reply: z.object({ clusters: z.array(ClusterSummary), next: NEXT }),
    handle: async ({ store, query }) => named("clusters", await listClusters(store, paged(query))),
  }),
  getCluster: get("/clusters/{id}", {
    summary: "Show a cluster",
    reply: z.object({ ...Cluster.shape, unmergedHeal: z.string().nullable() }),
    handle: (call) => clusterDetail(call, call.id),
  }),
  triageCluster: post("/clusters/{id}/triage", "reviewer", {
    summary: "Label a cluster",
    body: z.strictObject({ label: Label, reason: REASON.optional() }),
    reply: Cluster,
    handle: ({ from, id, body }) => triageCluster(from, id, body),
  }),
  triageClusters: post("/clusters/triage", "reviewer", {
    summary: "Give several clusters one label",
    body: z.strictObject({ clusters: z.array(NAME).min(1).max(200), label: Label, reason: REASON.optional() }),
    reply: z.object({ clusters: z.array(Cluster) }),
    handle: async ({ from, body }) => ({ clusters: await triageClusters(from, body.clusters, body) }),
  }),
  listQuarantines: get("/quarantines", {
    summary: "List the quarantines in force",
    reply: z.object({ quarantines: z.array(Quarantine) }),
    handle: async ({ store }) => ({ quarantines: await listQuarantines(store) }),
  }),
  quarantineTest: post("/quarantines", "reviewer", {
    summary: "Quarantine a test",
    status: 201,
    body: z.strictObject({ ...TEST, until: z.union([z.iso.date(), z.iso.datetime({ offset: true })]), reason: REASON }),
    reply: Quarantine,
    handle: ({ from, body }) => quarantineTest(from, body),
  }),
  releaseTest: post("/quarantines/release", "reviewer", {
    summary: "End a quarantine early",
    body: z.strictObject({ ...TEST, reason: REASON.optional() }),
    reply: Quarantine,
    handle: ({ from, body }) => releaseTest(from, body),
  }),
};
