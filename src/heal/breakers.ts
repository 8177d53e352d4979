import { listSome, unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { digestOf, plural } from "../base/text.ts";
import { Ledger } from "../budget/ledger.ts";
import { modelName } from "../config/model-schema.ts";
import type { Config } from "../config/schema.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import { shortId } from "../runs/run-record.ts";
import { type Breaker, type Claim, takePlace } from "../store/heal-places.ts";
import type { TestName } from "../store/shapes.ts";
import { CAMPAIGN_CAP } from "../store/spending/caps.ts";
import { inTransaction, type Store } from "../store/store.ts";
import { lastPasses } from "../store/triage/outcomes.ts";
import { testDigest } from "../store/triage/test-name.ts";
import { type Campaign, clustersOf } from "./campaign.ts";
import { findCampaign, insertCampaign, pageCampaigns, type Stored, tryStep } from "./campaigns.ts";
import { isHeld } from "./lease.ts";

/** A request that nobody took up in this time has no queue behind it. */
const REQUEST_PATIENCE_MS = 60 * 60_000;
const SWEPT_AT_ONCE = 100;

const BY_HAND = "Edit the test by hand and commit it, or label the cluster `regression` if the product is wrong.";

type Failed = TestName & Pick<SuiteTest, "failure">;

interface WordedClaim extends Claim {
  test?: string;
}

class NoPlace extends Error {
  constructor(
    readonly claim: WordedClaim,
    readonly holders: string[],
  ) {
    super(claim.breaker);
  }
}

function refusalOf({ claim: { breaker, limit, test }, holders }: NoPlace): Refusal {
  const ids = listSome(holders.map(shortId), 10);
  const words: Record<Exclude<Breaker, "draft">, [code: string, problem: string, remedy: string]> = {
    cluster: ["HEAL_OPEN", `Campaign ${ids} is open for the same cluster.`, "Decide on that one first."],
    "same-error": [
      "HEAL_SAME_ERROR",
      `Campaign ${ids} already tried this very error, by the same means.`,
      `Give another change with --patch. Or: ${BY_HAND}`,
    ],
    test: [
      "HEAL_TEST_LIMIT",
      `"${test}" has had ${plural(holders.length, "heal")} since it last passed; agent.heal.maxAttemptsPerTest is ${limit}.`,
      BY_HAND,
    ],
    run: [
      "HEAL_RUN_LIMIT",
      `${plural(holders.length, "heal")} started from this run; agent.heal.maxAttemptsPerRun is ${limit}.`,
      "Run the tests again, to see what still fails.",
    ],
    concurrent: [
      "HEAL_CONCURRENT_LIMIT",
      `Proposals under way: ${ids}; agent.heal.maxConcurrentCampaigns is ${limit}.`,
      "Wait for one of them, or reject it.",
    ],
  };
  const [code, problem, remedy] = words[breaker as keyof typeof words];
  return new Refusal(code, { problem, remedy });
}

/** Leaves out what differs between two runs into one error: times, ports, ids and how often a step was retried. */
function errorOf({ failure }: Failed): unknown {
  const message = (failure?.message ?? "").split(/^\s*Call log:/m)[0] ?? "";
  return [
    message.replace(/\b[0-9a-f]{8}[0-9a-f-]*\b|\d+(\.\d+)? ?ms\b|:\d{4,5}\b/gi, "#"),
    failure?.expected,
    failure?.actual,
  ];
}

/** In one order for all, so that two requests never wait for each other. A pass starts a test's count anew. */
async function claimsOf(store: Store, campaign: Campaign, tests: Failed[], { agent }: Config): Promise<WordedClaim[]> {
  const { maxAttemptsPerTest, maxAttemptsPerRun, maxConcurrentCampaigns } = agent.heal;
  const passes = await lastPasses(store, tests);
  const sincePass = (test: Failed): string => `${testDigest(test)} ${passes.get(testDigest(test)) ?? ""}`;
  const sorted = tests.toSorted((a, b) => (sincePass(a) < sincePass(b) ? -1 : 1));
  const means = campaign.patch ?? campaign.fixer ?? (agent.model && agent.enabled ? modelName(agent.model) : "");
  const error = digestOf([
    campaign.clusterId,
    means,
    unique(sorted.map((test) => digestOf([sincePass(test), errorOf(test)]))),
  ]);
  const byTest = new Map(sorted.map((test) => [sincePass(test), test.name]));
  return [
    ...clustersOf(campaign).map((scope): Claim => ({ breaker: "cluster", scope, limit: 1 })),
    ...[...byTest].map(([scope, test]): WordedClaim => ({ breaker: "test", scope, limit: maxAttemptsPerTest, test })),
    { breaker: "same-error", scope: error, limit: 1 },
    { breaker: "run", scope: campaign.runId, limit: maxAttemptsPerRun },
    { breaker: "concurrent", scope: "", limit: maxConcurrentCampaigns },
  ];
}

/** Ends the proposals whose process died, so that their places are free. */
async function sweep(store: Store): Promise<void> {
  const isForgotten = ({ campaign }: Stored): boolean =>
    Date.now() - Date.parse(campaign.updatedAt) > REQUEST_PATIENCE_MS;
  const [proposing, requested] = await Promise.all([
    pageCampaigns(store, { state: "proposing", drafts: "too", limit: SWEPT_AT_ONCE }),
    pageCampaigns(store, { state: "requested", drafts: "too", limit: SWEPT_AT_ONCE }),
  ]);
  for (const stored of [
    ...proposing.items.filter(({ lease }) => !isHeld(lease)),
    ...requested.items.filter(isForgotten),
  ])
    await tryStep(store, stored, {
      to: "round-failed",
      reason: "No process was at work on it, and its place was needed.",
    });
}

/** Records a denial that came before any campaign in the AI log, and returns it for throwing. */
export async function denied(store: Store, cluster: { id: string; title: string }, refusal: Refusal): Promise<Refusal> {
  await new Ledger(store, null, CAMPAIGN_CAP).refuse(cluster, "heal", refusal.message);
  return refusal;
}

async function takeAll(transaction: Store, { id }: Campaign, claims: WordedClaim[]): Promise<void> {
  for (const claim of claims) {
    const holders = await takePlace(transaction, id, claim);
    if (holders) throw new NoPlace(claim, holders);
  }
}

/** For a draft, which comes under some breakers when it costs money and under others when it becomes a campaign. */
export async function placesTaker(
  store: Store,
  draft: Campaign,
  tests: Failed[],
  config: Config,
  breakers: Breaker[],
): Promise<(transaction: Store) => Promise<void>> {
  if (breakers.includes("concurrent")) await sweep(store);
  const claims = (await claimsOf(store, draft, tests, config)).filter(({ breaker }) => breakers.includes(breaker));
  return (transaction) =>
    takeAll(transaction, draft, claims).catch((error: unknown) => {
      throw error instanceof NoPlace ? refusalOf(error) : error;
    });
}

interface Admission {
  campaign: Campaign;
  tests: SuiteTest[];
  config: Config;
  alongside(transaction: Store): Promise<void>;
}

/** Stores a new campaign if every breaker has a place for it. If its cluster has an open one, returns that. */
export async function admit(store: Store, { campaign, tests, config, alongside }: Admission): Promise<Stored> {
  const claims = await claimsOf(store, campaign, tests, config);
  const insert = async (transaction: Store): Promise<void> => {
    await takeAll(transaction, campaign, claims);
    await insertCampaign(transaction, campaign, config.agent.heal.maxTokensPerTask);
    await alongside(transaction);
  };
  for (let hasSwept = false; ; hasSwept = true) {
    try {
      await inTransaction(store, insert);
      return await findCampaign(store, campaign.id);
    } catch (error) {
      if (!(error instanceof NoPlace)) throw error;
      if (error.claim.breaker === "cluster") return findCampaign(store, error.holders[0] ?? "");
      if (hasSwept || error.claim.breaker !== "concurrent")
        throw await denied(store, { id: campaign.clusterId, title: campaign.title }, refusalOf(error));
      await sweep(store);
    }
  }
}
