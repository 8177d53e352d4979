import { z } from "zod";
import { DISMISSIBLE, dismissItem } from "../../commands/views/dismiss.ts";
import { readInbox } from "../../commands/views/inbox.ts";
import { CampaignSummary, ClusterSummary } from "../../commands/views/shapes/clusters.ts";
import { Job } from "../../commands/views/shapes/jobs.ts";
import { BranchStanding, RunSummary } from "../../commands/views/shapes/runs.ts";
import { SessionSummary } from "../../commands/views/shapes/sessions.ts";
import { readProjectStanding } from "../../runs/standing.ts";
import { NAME, REASON, route } from "../route.ts";

export const INBOX_ROUTES = {
  getStanding: route({
    method: "get",
    path: "/standing",
    role: "viewer",
    summary: "Show how each branch stands, by the latest word on each test",
    reply: z.object({ branches: z.array(BranchStanding) }),
    handle: async ({ store }) => ({ branches: (await readProjectStanding(store)).branches }),
  }),
  getInbox: route({
    method: "get",
    path: "/inbox",
    role: "viewer",
    summary: "List what needs a person now",
    reply: z.object({
      branches: z.array(BranchStanding),
      clusters: z.array(ClusterSummary),
      hasMoreClusters: z.boolean(),
      campaigns: z.array(CampaignSummary),
      breaches: z.array(RunSummary),
      suspects: z.array(RunSummary),
      inconclusive: z.array(RunSummary),
      fixes: z.array(SessionSummary),
      parked: z.array(Job),
    }),
    handle: (call) => readInbox(call),
  }),
  dismissItem: route({
    method: "post",
    path: "/inbox/dismiss",
    role: "reviewer",
    summary: "Take an item out of the inbox as it is",
    body: z.strictObject({ kind: z.enum(DISMISSIBLE), id: NAME, reason: REASON.optional() }),
    reply: z.object({ id: z.string() }),
    handle: ({ from, body }) => dismissItem(from, body),
  }),
};
