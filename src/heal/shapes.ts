import { z } from "zod";
import { Verdict } from "../runs/shapes.ts";
import { type CampaignState, STATE_NAMES } from "../store/campaign-states.ts";
import { TestName } from "../store/shapes.ts";

const text = z.string();
const hash = text.nullable().describe("Names bytes under the campaign's /files");

export const State = z.enum(Object.keys(STATE_NAMES) as CampaignState[]).meta({ id: "CampaignState" });

export const CampaignSummary = z
  .object({
    id: text,
    state: State,
    /** Why it is in this state. */
    reason: text.nullable(),
    clusterId: text,
    title: text,
    label: z.enum(["maintenance", "flaky"]),
    /** The run in which the tests failed. */
    runId: text,
    tests: z.array(TestName),
    requestedBy: text,
    createdAt: text,
    updatedAt: text,
  })
  .meta({ id: "CampaignSummary" });
export type CampaignSummary = z.infer<typeof CampaignSummary>;

/** `before` and `after` are hashes in the blob store; null is no file. */
export const ProposedFile = z.object({
  path: text,
  before: hash,
  after: hash,
  isExecutable: z.boolean(),
  isBinary: z.boolean(),
  /** As `git diff` prints it, with its header. */
  diff: text,
});
export type ProposedFile = z.infer<typeof ProposedFile>;

export const StoredImages = z.object({ name: text, old: hash, new: hash, difference: hash });
export type StoredImages = z.infer<typeof StoredImages>;

export const StoredProposal = z.object({
  proposer: text,
  explanation: text,
  files: z.array(ProposedFile),
  images: z.array(StoredImages),
});
export type StoredProposal = z.infer<typeof StoredProposal>;

/** Whether the healed test goes red when what it checks is broken. `not-run` never counts as proof. */
export const FailureProof = z.object({ state: z.enum(["proven", "survived", "not-run"]), detail: text });
export type FailureProof = z.infer<typeof FailureProof>;

/** A hunk of the product's history. `commit` is null for work that is not committed. */
export const ProductChange = z.object({ commit: text.nullable(), subject: text, author: text, path: text, hunk: text });
export type ProductChange = z.infer<typeof ProductChange>;

/** What the reviewer is shown before the decision. None of it approves or rejects. */
export const HealReview = z.object({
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
      /** False for a changed value or locator, which is what most heals are. */
      weakens: z.boolean(),
    }),
  ),
  weakens: z.boolean(),
  canFail: FailureProof,
  productChanges: z.array(ProductChange).optional().describe("Where the product's old words became the new ones"),
  deadChecks: z
    .array(z.object({ path: text, line: z.int(), code: text }))
    .optional()
    .describe("Checks for the absence of what the product no longer has"),
});
export type HealReview = z.infer<typeof HealReview>;

/** How a flaky heal was verified. */
export const Repeats = z.object({
  /** The failures and the runs that were seen before the heal. */
  seen: z.object({ failures: z.int(), runs: z.int() }),
  needed: z.int(),
  clean: z.int(),
  /** The failure rate that the clean runs rule out, at 95% confidence, as a fraction. */
  rulesOut: z.number(),
});
export type Repeats = z.infer<typeof Repeats>;

export const Verification = z.object({
  at: text,
  passed: z.boolean(),
  detail: text,
  runId: text.nullable(),
  verdict: Verdict.nullable(),
  repeats: Repeats.nullable(),
});
export type Verification = z.infer<typeof Verification>;

/** `actor` is null where no person took part. */
export const CampaignEvent = z.object({ at: text, state: State, actor: text.nullable(), reason: text.nullable() });
export type CampaignEvent = z.infer<typeof CampaignEvent>;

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
    proposal: StoredProposal.nullable(),
    review: HealReview.nullable(),
    delivery: Delivery.nullable(),
    verification: Verification.nullable(),
    overwritten: z.array(z.object({ path: text, blob: text, copy: text })),
    events: z.array(CampaignEvent),
  })
  .meta({ id: "Campaign" });

export const RevertPreview = z.object({
  /** `diff` goes from what the heal wrote to what is there now. It is null where there is no later edit. */
  files: z.array(z.object({ path: text, hasLaterEdits: z.boolean(), diff: text.nullable() })),
  needsForce: z.boolean(),
});
export type RevertPreview = z.infer<typeof RevertPreview>;
