import { toUsd } from "../../budget/money.ts";
import { actionsIn, type CampaignState, STATE_NAMES } from "../../store/campaign-states.ts";
import type { Page, PageRequest } from "../../store/paging.ts";
import { chargedTo } from "../../store/spending/calls.ts";
import type { Store } from "../../store/store.ts";
import { findStanding } from "../../store/triage/standing.ts";
import type { Campaign } from "../campaign.ts";
import { type CampaignView, findCampaign, pageCampaigns, type Stored, summaryOf } from "../campaigns.ts";
import { isHeld } from "../lease.ts";
import type { CampaignSummary } from "../shapes.ts";

interface CampaignRequest extends PageRequest {
  state?: CampaignState;
  cluster?: string;
  test?: { suite: string; id: string };
}

export async function listCampaigns(
  store: Store,
  { cluster, test, ...request }: CampaignRequest,
): Promise<Page<CampaignSummary>> {
  const clusters = cluster === undefined ? undefined : [(await findStanding(store, cluster)).id];
  const { items, next } = await pageCampaigns(store, { ...request, clusters, tests: test && [test] });
  return { items: items.map(({ campaign }) => summaryOf(campaign)), next };
}

function stateNameOf({ state, isDraft, suspicion, proposal }: Campaign): string {
  if (suspicion && !proposal) return "Held as a likely regression";
  return isDraft && state === "awaiting-review" ? "Draft awaiting review" : STATE_NAMES[state];
}

export async function viewOf(store: Store, { campaign, lease, tokens }: Stored): Promise<CampaignView> {
  const { state, isReverting } = campaign;
  return {
    ...campaign,
    stateName: stateNameOf(campaign),
    actions: isReverting ? ["revert"] : actionsIn(state),
    isInterrupted: lease !== null && !isHeld(lease),
    spentUsd: toUsd(await chargedTo(store, campaign.id)),
    tokens,
  };
}

export async function showCampaign(store: Store, id: string): Promise<CampaignView> {
  return viewOf(store, await findCampaign(store, id));
}
