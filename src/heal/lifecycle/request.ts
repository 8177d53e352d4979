import { Refusal } from "../../base/refusal.ts";
import { sessionContract } from "../../contract/sealing.ts";
import { openDecider } from "../../runs/decider.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { readWorkingState } from "../../runs/project.ts";
import type { Records } from "../../runs/records.ts";
import { RunReader } from "../../runs/run-reader.ts";
import { shortId } from "../../runs/run-record.ts";
import { appendAudit } from "../../store/audit.ts";
import { isOpen } from "../../store/campaign-states.ts";
import type { TestName } from "../../store/shapes.ts";
import { newId, now, type Store } from "../../store/store.ts";
import { placesOfClusters } from "../../store/triage/open.ts";
import { findStanding, labelInForce, type Standing } from "../../store/triage/standing.ts";
import { nameOfTest } from "../../store/triage/test-name.ts";
import { admit, denied } from "../breakers.ts";
import type { Campaign } from "../campaign.ts";
import type { CampaignView } from "../campaigns.ts";
import { changesOfPatch } from "../patch.ts";
import { type HealPlace, outOfScope } from "../scope.ts";
import { adoptDraft } from "./adopt.ts";
import { viewOf } from "./campaigns.ts";
import { otherBranchOf } from "./place.ts";
import { currentWork, isUnmerged } from "./review-run.ts";

function closedRoad(cluster: Standing): Refusal {
  const triage = `fairgreen triage ${shortId(cluster.id)}`;
  const label = labelInForce(cluster);
  if (label === "regression") {
    return new Refusal("HEAL_REGRESSION", {
      problem: "This cluster is labelled regression: the product is wrong, and a heal would hide that.",
      remedy: `Run \`fairgreen fix\`. If the test is wrong after all: ${triage} maintenance`,
    });
  }
  if (label === "environment") {
    return new Refusal("HEAL_ENVIRONMENT", {
      problem: "This cluster is labelled environment: no change to a test brings back a service or a network.",
      remedy: "Mend what is missing, and run the tests again.",
    });
  }
  const lapsed =
    cluster.labelled &&
    `This cluster passed and came back, so its label ${cluster.labelled.label} is only a suggestion.`;
  return new Refusal("TRIAGE_NEEDED", {
    problem: `${lapsed || "This cluster has no label."} A person must say that the test is what is wrong.`,
    remedy: `If it is out of date: ${triage} maintenance\nIf it is unreliable: ${triage} flaky`,
  });
}

export function newCampaign(
  { id: clusterId, title }: Standing,
  tests: readonly TestName[],
  request: Pick<Campaign, "label" | "runId" | "branch" | "requestedBy">,
): Campaign {
  const at = now();
  return {
    id: newId(),
    state: "requested",
    reason: null,
    clusterId,
    title,
    ...request,
    tests: tests.map(nameOfTest),
    createdAt: at,
    updatedAt: at,
    patch: null,
    denial: null,
    proposal: null,
    review: null,
    delivery: null,
    verification: null,
    overwritten: [],
    isReverting: false,
    events: [{ at, state: "requested", actor: request.requestedBy, reason: null }],
  };
}

export interface HealMeans {
  patch?: Buffer;
  /** An outside agent, as `--fixer` names it. */
  fixer?: string;
}

async function requireTestSide(
  { repo, store }: Records,
  cluster: Standing,
  patch: Buffer,
  place: HealPlace,
): Promise<void> {
  const problem = await outOfScope(place, await changesOfPatch(repo, place.tree, patch));
  if (!problem) return;
  const remedy = "Leave that out of the patch. `fairgreen status` shows what belongs to the tests.";
  throw await denied(store, cluster, new Refusal("HEAL_NOT_TEST_SIDE", { problem, remedy }));
}

/** Opens a campaign for a cluster, or returns the one that is open. It runs no test. */
export async function requestHeal(
  from: Invocation,
  clusterId: string,
  { patch, fixer }: HealMeans = {},
): Promise<CampaignView> {
  const decider = await openDecider(from);
  const { repo, store, actor } = decider;
  const cluster = await findStanding(store, clusterId);
  const label = labelInForce(cluster);
  const current = (await currentWork(store, cluster.lastRunId, [cluster.id])).get(cluster.id);
  if (current && !current.campaign.isDraft && isOpen(current.campaign.state)) return viewOf(store, current);
  if (current && (await isUnmerged(store, current.campaign))) return viewOf(store, current);
  if (label !== "maintenance" && label !== "flaky") throw await denied(store, cluster, closedRoad(cluster));
  // A draft of several clusters is taken up only by its approval, which labels them all.
  const isDrafted = current?.campaign.state === "awaiting-review" && !current.campaign.alsoClusters?.length;
  if (current && isDrafted && label === "maintenance" && !patch && !fixer)
    return viewOf(store, await adoptDraft(decider, current, null));

  const reader = new RunReader(store);
  const { tests } = await reader.failuresOf(cluster.id, cluster.lastRunId);
  const state = await readWorkingState(repo);
  const failsHere = (await placesOfClusters(store, [cluster.id])).some((place) => place.branch === state.head.branch);
  const branch = failsHere ? undefined : await otherBranchOf(repo, (await reader.run(cluster.lastRunId)).record);
  const contract = await sessionContract(state);
  // Another branch has other files, and the round holds the patch against those.
  if (patch && !branch) await requireTestSide(decider, cluster, patch, { repo, contract, tree: state.tree });
  const campaign: Campaign = {
    ...newCampaign(cluster, tests, { label, runId: cluster.lastRunId, branch, requestedBy: actor }),
    patch: patch ? await store.blobs.put(patch) : null,
    fixer,
  };
  const entry = { actor, action: "heal start", subject: campaign.id, reason: `${label}: ${cluster.title}` };
  const alongside = (transaction: Store): Promise<void> => appendAudit(transaction, entry);
  return viewOf(store, await admit(store, { campaign, tests, config: contract.config, alongside }));
}
