import type { WorkingState } from "../../contract/contract.ts";
import { type SuiteTest, testKey } from "../../judge/test-inventory.ts";
import { openRepo } from "../../repo/repo.ts";
import type { StoredRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { Terms } from "../../runs/judging/terms.ts";
import type { Records } from "../../runs/records.ts";
import type { TestName } from "../../store/shapes.ts";
import { openStore, type Store } from "../../store/store.ts";
import { testDigest } from "../../store/triage/test-name.ts";
import { localNamer } from "../../store/triage/twins.ts";
import { withFailedTry } from "../../triage/clusters.ts";
import type { Campaign } from "../campaign.ts";
import { type CampaignStep, type CampaignView, findCampaign, type Stored, tryStep } from "../campaigns.ts";
import { isHeld, newLease, underLease } from "../lease.ts";
import type { Targets } from "../task.ts";
import { showCampaign } from "./campaigns.ts";

/** How a job takes a campaign up. The command line gives neither. */
export interface WorkOptions {
  /** A branch's tree, which stands in for the checkout. */
  state?: WorkingState;
  /** The caller knows that whoever was at work on it is gone. */
  resume?: boolean;
}

/** One of a campaign's two slow stages: proposing, or verifying. */
interface SlowStage {
  isDue(campaign: Campaign): boolean;
  /** Taken together with the lease. */
  start?: CampaignStep;
  /** A step for each. */
  work(campaigns: Campaign[], records: Records): Promise<CampaignStep[]>;
}

/** As for `fix`, a test that was just written counts. A tree that is not the checkout's has no seal. */
export function termsFor(isCheckout: boolean): Terms {
  return isCheckout ? "session" : "as-found";
}

export async function targetsOf(store: Store, given: readonly TestName[], run: StoredRun): Promise<Targets> {
  const named = await localNamer(store);
  const names = given.map(named);
  const wanted = new Set(names.map(testDigest));
  const files = new Set(names.map(({ file }) => file));
  const tests: SuiteTest[] = [];
  const neighbours = new Set<string>();
  for await (const recorded of run.readTests()) {
    const test = named(recorded);
    if (!files.has(test.file)) continue;
    if (wanted.has(testDigest(test))) tests.push(withFailedTry(test));
    else neighbours.add(testKey(test));
  }
  // A test that a draft took over may be named as only its own trial knew it.
  const found = new Set(tests.map(testDigest));
  for (const name of names) if (!found.has(testDigest(name))) tests.push({ ...name, status: "failed", durationMs: 0 });
  return { tests, neighbours };
}

/**
 * Does the slow work of campaigns under a lease, but for those that another process is at. A result is dropped if a
 * person rejected or reverted its campaign meanwhile.
 */
export async function workOn(
  from: Invocation,
  ids: readonly string[],
  { state, resume }: WorkOptions,
  { isDue, start, work }: SlowStage,
): Promise<CampaignView[]> {
  const repo = state?.repo ?? (await openRepo(from.cwd));
  const store = await openStore(repo);
  const lease = newLease();
  const found = await Promise.all(ids.map((id) => findCampaign(store, id)));
  const free = found.filter((stored) => isDue(stored.campaign) && (resume || !isHeld(stored.lease)));
  const campaignsOf = (some: Stored[]): Campaign[] => some.map(({ campaign }) => campaign);
  // The lease is kept before any row names it, so that a death at any moment shows at once.
  await underLease(store, campaignsOf(free), lease, async () => {
    const claimed: Stored[] = [];
    for (const stored of free) {
      const taken = await tryStep(store, stored, { ...start, lease });
      if (taken) claimed.push(taken);
    }
    const steps = claimed.length > 0 ? await work(campaignsOf(claimed), { repo, store }) : [];
    for (const [index, stored] of claimed.entries()) await tryStep(store, stored, steps[index] ?? {});
  });
  return Promise.all(ids.map((id) => showCampaign(store, id)));
}
