import os from "node:os";
import { errorCode } from "../base/refusal.ts";
import { inMs } from "../base/time.ts";
import type { CampaignRow } from "../store/schema/heal.ts";
import { newId, now, type Store } from "../store/store.ts";

const LEASE_MS = 90_000;
const RENEW_MS = 20_000;

type LeaseColumns = Pick<CampaignRow, "worker" | "lease_ends_at">;

/** The process that is at work on a campaign. */
export interface Lease {
  host: string;
  pid: number;
  endsAt: string;
}

export const NO_LEASE: LeaseColumns = { worker: null, lease_ends_at: null };

export function newLease(): LeaseColumns {
  return {
    worker: JSON.stringify({ host: os.hostname(), pid: process.pid, token: newId() }),
    lease_ends_at: inMs(LEASE_MS),
  };
}

export function leaseOf({ worker, lease_ends_at: endsAt }: LeaseColumns): Lease | null {
  return worker && endsAt ? { ...(JSON.parse(worker) as Lease), endsAt } : null;
}

/** On this machine a death shows at once. On another, it shows when the lease runs out. */
export function isHeld(lease: Lease | null): boolean {
  if (!lease || lease.endsAt <= now()) return false;
  try {
    return lease.host !== os.hostname() || process.kill(lease.pid, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

/** Renews the lease while the job runs. If the job throws, the lease ends, so that another can take the work up. */
export async function underLease<T>(
  { db }: Store,
  id: string,
  { worker }: LeaseColumns,
  job: () => Promise<T>,
): Promise<T> {
  const endAt = (time: string): Promise<unknown> =>
    db
      .updateTable("campaigns")
      .set({ lease_ends_at: time })
      .where("id", "=", id)
      .where("worker", "=", worker)
      .execute()
      // A lease that cannot be written runs out by itself.
      .catch(() => {});
  const renewal = setInterval(() => endAt(inMs(LEASE_MS)), RENEW_MS);
  try {
    return await job();
  } catch (error) {
    await endAt(now());
    throw error;
  } finally {
    clearInterval(renewal);
  }
}
