import { inMs } from "../base/time.ts";
import { setLeaseEnd } from "../store/campaigns.ts";
import { isLeaseHeld, keepLease } from "../store/lease.ts";
import type { CampaignRow } from "../store/schema/heal.ts";
import { newId, now, type Store } from "../store/store.ts";

const LEASE_MS = 90_000;

type LeaseColumns = Pick<CampaignRow, "worker" | "lease_ends_at">;

/** The claim of the process that is at work on a campaign. */
export interface CampaignLease {
  id: string;
  endsAt: string;
}

export const NO_LEASE: LeaseColumns = { worker: null, lease_ends_at: null };

export function newLease(): { worker: string; lease_ends_at: string } {
  return { worker: JSON.stringify({ token: newId() }), lease_ends_at: inMs(LEASE_MS) };
}

export function leaseOf({ worker, lease_ends_at: endsAt }: LeaseColumns): CampaignLease | null {
  return worker && endsAt ? { id: worker, endsAt } : null;
}

export function isHeld(lease: CampaignLease | null): boolean {
  return lease !== null && isLeaseHeld(lease.id, lease.endsAt);
}

/** Renews the lease while the job runs. If the job throws, the lease ends, so that another can take the work up. */
export async function underLease<T>(
  store: Store,
  campaigns: readonly { id: string }[],
  { worker }: { worker: string },
  job: () => Promise<T>,
): Promise<T> {
  const ids = campaigns.map(({ id }) => id);
  const endAt = (time: string): Promise<void> => setLeaseEnd(store, ids, worker, time);
  const lease = keepLease(worker, LEASE_MS, endAt);
  try {
    return await job().finally(lease.stop);
  } catch (error) {
    // A lease that cannot be written runs out by itself.
    await endAt(now()).catch(() => {});
    throw error;
  }
}
