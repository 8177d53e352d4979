import { z } from "zod";
import { campaignDetail, clusterDetail, openCampaignFile, runReviewDetail } from "../../commands/views/details.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { listCampaigns } from "../../heal/lifecycle/campaigns.ts";
import { rejectHeal } from "../../heal/lifecycle/decide.ts";
import { previewRevert, revertHeal } from "../../heal/lifecycle/revert.ts";
import { Campaign, CampaignSummary, RevertPreview, State } from "../../heal/shapes.ts";
import { campaignInReach, queueApprovals, queueDrafts, queueProposal } from "../../jobs/queued-heal.ts";
import { Job } from "../../jobs/shapes.ts";
import { untrustedFile } from "../files.ts";
import { get, NAME, NEXT, named, PAGE, paged, post, REASON } from "../route.ts";

const CampaignDetail = z.object({
  ...Campaign.shape,
  isUnmerged: z.boolean().describe("It waits on its branch"),
  isEstimate: z.boolean().describe("A call counts at the most that it could cost"),
  parkedJob: Job.nullable(),
});

const RunReview = z
  .object({
    runId: z.string(),
    items: z.array(
      z.object({ ...CampaignDetail.shape, isSound: z.boolean().describe("Its proofs leave no doubt of their own") }),
    ),
    unhealed: z.array(z.object({ clusterId: z.string(), title: z.string(), reason: z.string().nullable() })),
  })
  .meta({ id: "RunReview" });

export const CAMPAIGN_ROUTES = {
  startHeal: post("/clusters/{id}/heal", "reviewer", {
    status: 202,
    summary: "Open a campaign for a cluster, and queue its proposal; or give the one that is open or unmerged",
    reply: Campaign,
    async handle(call) {
      const { unmergedHeal } = await clusterDetail(call, call.id);
      return unmergedHeal ? campaignDetail(call, unmergedHeal) : queueProposal(call, call.id);
    },
  }),
  getRunHeals: get("/runs/{id}/heals", {
    summary: "Show the drafts and heals for the failures of a run",
    reply: RunReview,
    handle: (call) => runReviewDetail(call, call.id),
  }),
  draftHeals: post("/runs/{id}/heals", "reviewer", {
    status: 202,
    summary: "Queue a free draft for each cause of a run that looks stale",
    reply: RunReview,
    handle: async (call) => runReviewDetail(call, (await queueDrafts(call, call.id)).runId),
  }),
  approveHeals: post("/campaigns/approve", "reviewer", {
    status: 202,
    summary: "Approve several heals or drafts, and queue one verify run",
    body: z.strictObject({ campaigns: z.array(NAME).min(1).max(100), reason: REASON.optional() }),
    reply: z.object({ campaigns: z.array(Campaign) }),
    handle: async (call) => ({ campaigns: await queueApprovals(call, call.body.campaigns, call.body.reason) }),
  }),
  listCampaigns: get("/campaigns", {
    summary: "List the campaigns, newest first",
    query: z
      .object({
        ...PAGE,
        state: State.optional(),
        cluster: NAME.optional(),
        suite: NAME.optional(),
        test: z.string().optional().describe("A test's id. It goes with `suite`"),
      })
      .refine(({ suite, test }) => (suite === undefined) === (test === undefined), "`suite` and `test` go together"),
    reply: z.object({ campaigns: z.array(CampaignSummary), next: NEXT }),
    async handle({ store, query: { suite, test: id, ...query } }) {
      const test = suite !== undefined && id !== undefined ? { suite, id } : undefined;
      return named("campaigns", await listCampaigns(store, { ...paged(query), test }));
    },
  }),
  getCampaign: get("/campaigns/{id}", {
    summary: "Show a campaign",
    reply: CampaignDetail,
    handle: (call) => campaignDetail(call, call.id),
  }),
  getCampaignFile: get("/campaigns/{id}/files/{hash}", {
    summary: "Download an image or a file of a proposal",
    reply: "application/octet-stream",
    async handle({ store, id, http }) {
      const { name, content } = await openCampaignFile(store, id, http.req.param("hash") ?? "");
      return untrustedFile(name, content);
    },
  }),
  approveHeal: post("/campaigns/{id}/approve", "reviewer", {
    status: 202,
    summary: "Approve a heal, and queue its verify run",
    body: z.strictObject({ reason: REASON.optional() }),
    reply: Campaign,
    handle: async (call) => (await queueApprovals(call, [call.id], call.body.reason))[0] as CampaignView,
  }),
  rejectHeal: post("/campaigns/{id}/reject", "reviewer", {
    summary: "Reject a heal",
    body: z.strictObject({ reason: REASON }),
    reply: Campaign,
    handle: ({ from, id, body }) => rejectHeal(from, id, body),
  }),
  previewRevert: get("/campaigns/{id}/revert", {
    summary: "Show the later edits that a revert would overwrite",
    reply: RevertPreview,
    handle: async (call) => previewRevert(call.from, (await campaignInReach(call, call.id)).id),
  }),
  revertHeal: post("/campaigns/{id}/revert", "reviewer", {
    summary: "Revert a heal",
    body: z.strictObject({ reason: REASON.optional(), force: z.boolean().optional() }),
    reply: Campaign,
    handle: async (call) => revertHeal(call.from, (await campaignInReach(call, call.id)).id, call.body),
  }),
};
