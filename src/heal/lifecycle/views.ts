import type { CampaignAction } from "../../store/campaign-states.ts";
import type { Campaign } from "../campaign.ts";

export interface CampaignView extends Campaign {
  /** The state, as people read it. */
  stateName: string;
  actions: CampaignAction[];
  /** The process that was proposing or verifying has died. Asking again takes the work up. */
  isInterrupted: boolean;
  spentUsd: number;
  tokens: number;
}

/** One review for the failures of a run. */
export interface RunReview {
  runId: string;
  /** Drafts and campaigns. One may stand for several clusters. */
  items: CampaignView[];
  /** The clusters for which there is nothing to review, with the reason if a draft was tried. */
  unhealed: { clusterId: string; title: string; reason: string | null }[];
}
