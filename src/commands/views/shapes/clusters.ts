import { z } from "zod";
import { type CampaignState, STATE_NAMES } from "../../../store/campaign-states.ts";
import { CLUSTER_LABELS } from "../../../store/triage/cluster-label.ts";
import { Job } from "./jobs.ts";
import { Verdict } from "./runs.ts";

const text = z.string();
const hash = text.nullable().describe("Names bytes under the campaign's /files");

export const Label = z.enum(CLUSTER_LABELS);
export const State = z.enum(Object.keys(STATE_NAMES) as CampaignState[]).meta({ id: "CampaignState" });

const TestName = z.object({ suite: text, id: text, file: text.nullable(), name: text }).meta({ id: "TestName" });

export const CampaignSummary = z
  .object({
    id: text,
    state: State,
    reason: text.nullable(),
    clusterId: text,
    title: text,
    label: z.enum(["maintenance", "flaky"]),
    runId: text,
    tests: z.array(TestName),
    requestedBy: text,
    createdAt: text,
    updatedAt: text,
  })
  .meta({ id: "CampaignSummary" });

const Proposal = z.object({
  proposer: text,
  explanation: text,
  files: z.array(
    z.object({ path: text, before: hash, after: hash, isExecutable: z.boolean(), isBinary: z.boolean(), diff: text }),
  ),
  images: z.array(z.object({ name: text, old: hash, new: hash, difference: hash })),
});

const Review = z.object({
  trial: z.object({ state: z.enum(["passed", "failed", "inconclusive"]), detail: text }),
  edits: z.array(
    z.object({
      kind: text,
      subject: text,
      statement: text.optional(),
      path: text,
      line: z.int(),
      before: text.nullable(),
      after: text.nullable(),
      description: text,
      weakens: z.boolean(),
    }),
  ),
  weakens: z.boolean(),
  canFail: z.object({ state: z.enum(["proven", "survived", "not-run"]), detail: text }),
  productChanges: z
    .array(z.object({ commit: text.nullable(), subject: text, author: text, path: text, hunk: text }))
    .optional()
    .describe("Where the product's old words became the new ones"),
  deadChecks: z
    .array(z.object({ path: text, line: z.int(), code: text }))
    .optional()
    .describe("Checks for the absence of what the product no longer has"),
});

const Verification = z.object({
  at: text,
  passed: z.boolean(),
  detail: text,
  runId: text.nullable(),
  verdict: Verdict.nullable(),
  repeats: z
    .object({
      seen: z.object({ failures: z.int(), runs: z.int() }),
      needed: z.int(),
      clean: z.int(),
      rulesOut: z.number(),
    })
    .nullable(),
});

const Delivery = z.discriminatedUnion("to", [
  z.object({ to: z.literal("checkout"), worktree: text, files: z.array(z.object({ path: text })) }),
  z.object({ to: z.literal("branch"), branch: text.nullable(), url: text.nullable() }),
]);

export const Campaign = z
  .object({
    ...CampaignSummary.shape,
    stateName: text,
    denial: text.nullable().describe("The code of the breaker that ended it"),
    actions: z.array(z.enum(["approve", "reject", "revert"])),
    isDraft: z.boolean().optional().describe("Made before any label. Its approval labels its clusters"),
    alsoClusters: z.array(text).optional().describe("Other clusters that the same change heals"),
    suspicion: text.optional().describe("Why the failure looks like a regression"),
    isInterrupted: z.boolean(),
    isReverting: z.boolean(),
    spentUsd: z.number(),
    tokens: z.int(),
    proposal: Proposal.nullable(),
    review: Review.nullable(),
    delivery: Delivery.nullable(),
    verification: Verification.nullable(),
    overwritten: z.array(z.object({ path: text, blob: text, copy: text })),
    events: z.array(z.object({ at: text, state: State, actor: text.nullable(), reason: text.nullable() })),
  })
  .meta({ id: "Campaign" });

export const CampaignDetail = z.object({
  ...Campaign.shape,
  isUnmerged: z.boolean().describe("It waits on its branch"),
  isEstimate: z.boolean().describe("A call counts at the most that it could cost"),
  parkedJob: Job.nullable(),
});

export const RunReview = z
  .object({
    runId: text,
    items: z.array(
      z.object({ ...CampaignDetail.shape, isSound: z.boolean().describe("Its proofs leave no doubt of their own") }),
    ),
    unhealed: z.array(z.object({ clusterId: text, title: text, reason: text.nullable() })),
  })
  .meta({ id: "RunReview" });

export const RevertPreview = z.object({
  files: z.array(z.object({ path: text, hasLaterEdits: z.boolean(), diff: text.nullable() })),
  needsForce: z.boolean(),
});

export const ClusterSummary = z
  .object({
    id: text,
    title: text,
    status: z.enum(["failing", "resolved"]),
    label: Label.nullable(),
    labelledBy: text.nullable(),
    labelledAt: text.nullable(),
    suggestion: z.object({ label: Label, evidence: text }).nullable(),
    branches: z.array(text.nullable()).describe("Where it fails now"),
    failures: z.int(),
    tests: z.array(TestName),
    message: text,
    runs: z.int(),
    firstRunId: text,
    lastRunId: text,
    firstSeenAt: text,
    lastSeenAt: text,
    campaign: z.object({ id: text, state: State }).nullable(),
  })
  .meta({ id: "ClusterSummary" });

export const Cluster = z
  .object({
    ...ClusterSummary.shape,
    labelReason: text.nullable(),
    history: z.array(z.object({ runId: text, at: text, failed: z.int(), passed: z.int() })),
    campaigns: z.array(CampaignSummary),
  })
  .meta({ id: "Cluster" });

export const Quarantine = z
  .object({ id: text, test: TestName, until: text, reason: text, by: text, at: text })
  .meta({ id: "Quarantine" });
