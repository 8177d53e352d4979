import type { Edit } from "../contract/test-diff/edit.ts";
import type { Verdict } from "../judge/judgement.ts";
import type { CampaignState } from "../store/campaign-states.ts";
import type { TestName } from "../store/triage/test-name.ts";
import type { FailureProof, ProductChange } from "./proposer.ts";

export const CAMPAIGN_VERSION = 1;

/** `before` and `after` are hashes in the blob store; null is no file. */
export interface ProposedFile {
  path: string;
  before: string | null;
  after: string | null;
  isExecutable: boolean;
  isBinary: boolean;
  /** As `git diff` prints it, with its header. */
  diff: string;
}

/** Hashes in the blob store. */
export interface StoredImages {
  name: string;
  old: string | null;
  new: string | null;
  difference: string | null;
}

interface StoredProposal {
  proposer: string;
  explanation: string;
  files: ProposedFile[];
  images: StoredImages[];
}

/** What the reviewer is shown before the decision. None of it approves or rejects. */
export interface Review {
  trial: { state: "passed" | "failed" | "inconclusive"; detail: string };
  /** `weakens` is false for a changed value or locator, which is what most heals are. */
  edits: (Edit & { description: string; weakens: boolean })[];
  weakens: boolean;
  canFail: FailureProof;
  /** Where the product's old words became the new ones. */
  productChanges?: ProductChange[];
  /** Checks for the absence of what the product no longer has, which the heal leaves as they are. */
  deadChecks?: { path: string; line: number; code: string }[];
}

/** How a flaky heal was verified. Rates are fractions. */
export interface Repeats {
  /** The failures and the runs that were seen before the heal. */
  seen: { failures: number; runs: number };
  needed: number;
  clean: number;
  /** The failure rate that the clean runs rule out, at 95% confidence. */
  rulesOut: number;
}

export interface Verification {
  at: string;
  passed: boolean;
  detail: string;
  runId: string | null;
  verdict: Verdict | null;
  repeats: Repeats | null;
}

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

interface CampaignEvent {
  at: string;
  state: CampaignState;
  /** Null where no person took part. */
  actor: string | null;
  reason: string | null;
}

export interface CampaignSummary {
  id: string;
  state: CampaignState;
  /** Why it is in this state. */
  reason: string | null;
  clusterId: string;
  title: string;
  label: "maintenance" | "flaky";
  /** The run in which the tests failed. */
  runId: string;
  tests: TestName[];
  requestedBy: string;
  createdAt: string;
  updatedAt: string;
}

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
  review: Review | null;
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
