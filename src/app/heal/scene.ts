import { type Contract, describeContract, type WorkingState } from "../../contract/contract.ts";
import { sessionContract } from "../../contract/sealing.ts";
import type { Campaign } from "../../heal/campaign.ts";
import { findCampaign, type Step, type Stored, tryStep } from "../../heal/campaigns.ts";
import { isHeld, newLease, underLease } from "../../heal/lease.ts";
import type { Targets } from "../../heal/task.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type SuiteTest, testKey } from "../../judge/roll-call.ts";
import type { Store } from "../../store/store.ts";
import { withFailedTry } from "../../triage/clusters.ts";
import { type TestName, testDigest } from "../../triage/test-name.ts";
import type { StoredRun } from "../runs/history.ts";

export interface Scene {
  state: WorkingState;
  context: JudgeContext;
  store: Store;
}

export interface TakeOver {
  /** The caller knows that whoever was at work on it is gone. */
  resume?: boolean;
}

/** As for `fix`, a test that was just written counts. A tree that is not the checkout's has no seal. */
export function contractFor(state: WorkingState, isCheckout: boolean): Promise<Contract> {
  const { repo, tree, config } = state;
  return isCheckout ? sessionContract(state) : describeContract(repo, { origin: "session", tree, seal: null, config });
}

export async function targetsOf(names: readonly TestName[], run: StoredRun): Promise<Targets> {
  const wanted = new Set(names.map(testDigest));
  const files = new Set(names.map(({ file }) => file));
  const [tests, neighbours] = [[] as SuiteTest[], new Set<string>()];
  for await (const test of run.readTests()) {
    if (!files.has(test.file)) continue;
    if (wanted.has(testDigest(test))) tests.push(withFailedTry(test));
    else neighbours.add(testKey(test));
  }
  return { tests, neighbours };
}

/**
 * Does a campaign's slow work under a lease, unless another process is at it. The result is dropped if a person
 * rejected or reverted the campaign meanwhile.
 */
export async function workOn(
  store: Store,
  stored: Stored,
  { resume, start }: TakeOver & { start?: Step },
  work: (campaign: Campaign) => Promise<Step>,
): Promise<Stored> {
  const { id } = stored.campaign;
  const lease = newLease();
  const claimed = isHeld(stored.lease) && !resume ? null : await tryStep(store, stored, { ...start, lease });
  if (claimed) await underLease(store, id, lease, async () => tryStep(store, claimed, await work(claimed.campaign)));
  return findCampaign(store, id);
}
