import { setTimeout as sleep } from "node:timers/promises";
import { createQueue } from "../../base/queue.ts";
import type { Charge, Ledger, ModelCall, Reservation, SpendingTask } from "../../budget/ledger.ts";

/** A run beside others is stopped two calls short of its share, so a smaller share would buy nothing. */
const FEWEST_CALLS_BESIDE_OTHERS = 3;

/** A client may never say what a call costs. */
const FIRST_CALL_WAIT_MS = 20_000;

/** The money for one run of a client. */
export interface Allowance {
  reservation: Reservation;
  /** It has all that is left, so it is the one run that may pass the cap by a call. */
  isLast: boolean;
  spentMicroUsd: number;
  isUsedUp: boolean;
}

/**
 * Nobody knows the worst case of a client's run, so each run reserves a share of the money that is free. A client
 * reports a call only after making it, and may have begun the next. So a run is stopped early enough for calls as dear
 * as the dearest so far, and all runs together pass the cap by one call at most.
 */
export class Allowances {
  private attempts = 0;
  private dearestCall = 0;
  /** What the calls may have cost that were in flight when their runs were stopped. */
  private unreported = 0;
  private readonly open = new Set<Allowance>();
  private readonly firstNews = new AbortController();
  private readonly inTurn = createQueue();

  constructor(
    private readonly ledger: Ledger,
    private readonly agent: string,
    /** `keepsAllowance`: the client stops by itself, after the call that passes its limit. */
    private readonly terms: { keepsAllowance: boolean; sharedAmong: number },
  ) {}

  async during<T>(attempt: () => Promise<T>): Promise<T> {
    this.attempts++;
    try {
      return await attempt();
    } finally {
      this.attempts--;
    }
  }

  /** Spent, or about to be, without being reserved. */
  private get unreserved(): number {
    const overruns = [...this.open].map(({ reservation, spentMicroUsd }) =>
      Math.max(0, spentMicroUsd + this.dearestCall - reservation.worstCaseMicroUsd),
    );
    return overruns.reduce((sum, overrun) => sum + overrun, this.unreported);
  }

  /** Null once the money is spent. */
  take(task: SpendingTask): Promise<Allowance | null> {
    let isLast = false;
    const share = async (): Promise<ModelCall> => {
      const inLedger = await this.ledger.freeMicroUsd();
      const free = inLedger - this.unreserved;
      const besideOthers = Math.max(1, FEWEST_CALLS_BESIDE_OTHERS * this.dearestCall);
      const least = this.open.size > 0 ? besideOthers : Math.max(1, this.dearestCall);
      const wanted = Math.max(this.attempts - this.open.size, this.terms.sharedAmong);
      const parts = Math.max(1, Math.min(wanted, Math.floor(free / besideOthers)));
      isLast = this.open.size === 0 && parts === 1;
      // Asked for more than it has, the ledger waits for the other runs, and then records its denial.
      const worstCaseMicroUsd = free >= least ? Math.floor(free / parts) : Math.max(0, inLedger) + 1;
      return { task, model: this.agent, worstCaseMicroUsd };
    };
    return this.inTurn(async () => {
      // Until one call's cost is known, several first calls could each pass the cap.
      if (this.open.size > 0) {
        await sleep(FIRST_CALL_WAIT_MS, undefined, { signal: this.firstNews.signal }).catch(() => {});
        this.firstNews.abort();
      }
      const reservation = await this.ledger.reserve(share);
      const allowance = reservation && { reservation, isLast, spentMicroUsd: 0, isUsedUp: false };
      if (allowance) this.open.add(allowance);
      return allowance;
    });
  }

  /** What the client is told that it may spend. */
  limitOf({ reservation, isLast }: Allowance): number {
    return reservation.worstCaseMicroUsd - (isLast ? 0 : this.dearestCall);
  }

  /** Takes in a run's figures after each call. False if the run must be stopped. */
  mayGoOn(allowance: Allowance, spent: { microUsd: number; dearestCall: number }): boolean {
    this.dearestCall = Math.max(this.dearestCall, spent.dearestCall);
    allowance.spentMicroUsd = spent.microUsd;
    this.firstNews.abort();
    // One that keeps its limit gives exact figures only if it is left to stop by itself.
    allowance.isUsedUp ||= this.terms.keepsAllowance
      ? spent.microUsd - spent.dearestCall > allowance.reservation.worstCaseMicroUsd
      : spent.microUsd + this.dearestCall > this.limitOf(allowance);
    return !allowance.isUsedUp;
  }

  get deniedBy(): string {
    return this.ledger.deniedBy;
  }

  async settle(allowance: Allowance, charge: Charge, wasStopped: boolean): Promise<void> {
    if (wasStopped) this.unreported += this.dearestCall;
    allowance.isUsedUp ||= charge.microUsd >= this.limitOf(allowance);
    this.open.delete(allowance);
    await this.ledger.settle(allowance.reservation, charge).finally(() => this.firstNews.abort());
  }
}
