import type { Charge, Ledger, Reservation, Task } from "../../budget/ledger.ts";

/**
 * Nobody knows the worst case of a client's run, so each run reserves a share of all the money that is free:
 * as much as is left for each of the other attempts under way.
 */
export class Allowances {
  private attempts = 0;
  private readonly held = new Map<object, number>();
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly ledger: Ledger,
    private readonly capMicroUsd: number,
    private readonly agent: string,
  ) {}

  async during<T>(attempt: () => Promise<T>): Promise<T> {
    this.attempts++;
    try {
      return await attempt();
    } finally {
      this.attempts--;
    }
  }

  private get free(): number {
    return [...this.held.values()].reduce(
      (rest, amount) => rest - amount,
      this.capMicroUsd - this.ledger.spentMicroUsd(),
    );
  }

  /** Null once the money is spent. */
  async take(task: Task): Promise<Reservation | null> {
    while (this.free <= 0 && this.held.size > 0) await new Promise<void>((resume) => this.waiting.push(resume));
    const share = Math.max(1, Math.floor(this.free / (this.attempts - this.held.size)));
    this.held.set(task, share);
    let reservation: Reservation | null = null;
    try {
      reservation = await this.ledger.reserve({ task, model: this.agent, worstCaseMicroUsd: share });
      return reservation;
    } finally {
      if (!reservation) this.release(task);
    }
  }

  async settle(reservation: Reservation, charge: Charge): Promise<void> {
    await this.ledger.settle(reservation, charge).finally(() => this.release(reservation.task));
  }

  private release(task: Task): void {
    this.held.delete(task);
    for (const resume of this.waiting.splice(0)) resume();
  }
}
