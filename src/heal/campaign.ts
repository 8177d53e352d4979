import type { TestName } from "../store/shapes.ts";
import type { CampaignEvent, CampaignSummary, HealReview, StoredProposal, Verification } from "./shapes.ts";

export const CAMPAIGN_VERSION = 1;

/** A file in the checkout. `before` and `after` are hashes of its bytes on disk. */
export interface AppliedFile {
  path: string;
  before: string | null;
  after: string | null;
  /** Its permissions before. */
  mode: number | null;
}

export type HealDelivery =
  | { to: "checkout"; worktree: string; files: AppliedFile[] }
  | { to: "branch"; branch: string | null; url: string | null };

/** One heal, from its request to its end. */
export interface Campaign extends CampaignSummary {
  /** Evidence for triage, made before any label. A person's label makes a campaign of it. */
  isDraft?: boolean;
  /** Of a draft: the model may be asked. */
  isPaid?: boolean;
  /** Other clusters that the same change heals. */
  alsoClusters?: string[];
  /** Where the tests failed, if the checkout was on another branch. */
  branch?: string;
  /** The outside agent that is to propose, as `--fixer` named it. */
  fixer?: string;
  /** Why the failure looks like a regression. */
  suspicion?: string;
  /** For an imported failure: a run made here, and the tests as that run names them. */
  reproduced?: { runId: string; tests: TestName[] };
  /** The code of the breaker that ended it. */
  denial: string | null;
  /** The blob of a person's `--patch`. */
  patch: string | null;
  proposal: StoredProposal | null;
  review: HealReview | null;
  delivery: HealDelivery | null;
  verification: Verification | null;
  /** Later edits that a forced revert replaced: the blob of each, and its copy in the state folder. */
  overwritten: { path: string; blob: string; copy: string }[];
  /** A revert has begun. It is over once the state says so. */
  isReverting: boolean;
  /** The heals that one act approved, which one run verifies. */
  together?: string[];
  /** Who asked for a revert that a job has to finish. */
  revertedBy?: string;
  events: CampaignEvent[];
}

export const clustersOf = ({ clusterId, alsoClusters = [] }: Campaign): string[] => [clusterId, ...alsoClusters];
