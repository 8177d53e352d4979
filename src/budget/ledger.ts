import { newId, now, type Store } from "../store/store.ts";
import { type Cap, SESSION_CAP } from "./caps.ts";

export interface TokenUsage {
  /** All of the input, whether cached or not. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  /** Reasoning included. */
  output: number;
}

export const NO_TOKENS: TokenUsage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** Starts the reason of a charge that holds only the known part of a cost. */
export const COST_UNKNOWN = "cost unknown";

/** What money is spent on. */
export interface Task {
  id: string;
  title: string;
}

export interface Call {
  task: Task;
  model: string;
  worstCaseMicroUsd: number;
  worstCaseTokens?: number;
}

export interface Reservation extends Call {
  id: string;
}

export interface Charge {
  microUsd: number;
  usage: TokenUsage;
  /** Its tokens are not known, so all that were reserved count. */
  isUncounted?: boolean;
  /** Why this is not simply the price of the tokens. */
  reason?: string;
}

/**
 * The spending of one fix session or campaign. A call's worst case is reserved before it is sent, and settled after. A reservation that
 * is never settled, as after a crash, stays counted.
 */
export class Ledger {
  private readonly inFlight = new Map<string, { settled: Promise<void>; resolve(): void }>();
  private readonly spent = new Map<string, number>();
  private settlements = 0;

  constructor(
    private readonly store: Store,
    private readonly sessionId: string | null,
    readonly cap: Cap = SESSION_CAP,
  ) {}

  spentMicroUsd(issueId?: string): number {
    if (issueId !== undefined) return this.spent.get(issueId) ?? 0;
    return [...this.spent.values()].reduce((sum, amount) => sum + amount, 0);
  }

  /** Null if the call could pass the cap. While other calls are in flight it waits, since they may cost less. */
  async reserve(call: Call): Promise<Reservation | null> {
    for (;;) {
      const settledBefore = this.settlements;
      const reservation = await this.tryReserve(call);
      if (reservation) return reservation;
      if (this.settlements > settledBefore) continue;
      if (this.inFlight.size === 0) break;
      await Promise.race([...this.inFlight.values()].map(({ settled }) => settled));
    }
    await this.insert(this.store, call, "denied", `its worst case would pass ${this.cap.setting}`);
    return null;
  }

  /** Records that something was not done, and why. */
  async refuse(task: Task, model: string, reason: string): Promise<void> {
    await this.insert(this.store, { task, model, worstCaseMicroUsd: 0 }, "denied", reason);
  }

  private tryReserve(call: Call): Promise<Reservation | null> {
    return this.store.db.transaction().execute(async (db) => {
      const amount = { microUsd: call.worstCaseMicroUsd, tokens: call.worstCaseTokens ?? 0 };
      if (this.sessionId === null || !(await this.cap.take({ ...this.store, db }, this.sessionId, amount))) return null;
      const id = await this.insert({ ...this.store, db }, call, "reserved", null);
      let resolve = (): void => {};
      const settled = new Promise<void>((done) => {
        resolve = done;
      });
      this.inFlight.set(id, { settled, resolve });
      return { ...call, id };
    });
  }

  private async insert(store: Store, call: Call, state: "reserved" | "denied", reason: string | null): Promise<string> {
    const id = newId();
    await store.db
      .insertInto("ledger")
      .values({
        ...{
          id,
          state,
          reason,
          at: now(),
          lane: this.cap.lane,
          project_id: store.projectId,
          session_id: this.sessionId,
        },
        ...{
          issue_id: call.task.id,
          subject: call.task.title,
          model: call.model,
          reserved_micro_usd: call.worstCaseMicroUsd,
        },
        ...{ charged_micro_usd: 0, input_tokens: 0, cached_tokens: 0, output_tokens: 0 },
      })
      .execute();
    return id;
  }

  async settle(reservation: Reservation, { microUsd, usage, isUncounted, reason }: Charge): Promise<void> {
    const { id, task, worstCaseMicroUsd, worstCaseTokens = 0 } = reservation;
    this.spent.set(task.id, this.spentMicroUsd(task.id) + microUsd);
    try {
      await this.store.db.transaction().execute(async (db) => {
        await db
          .updateTable("ledger")
          .set({
            ...{ state: "charged", charged_micro_usd: microUsd, reason: reason ?? null },
            ...{ input_tokens: usage.input, cached_tokens: usage.cacheRead, output_tokens: usage.output },
          })
          .where("id", "=", id)
          .execute();
        await this.cap.correct({ ...this.store, db }, this.sessionId ?? "", {
          microUsd: microUsd - worstCaseMicroUsd,
          tokens: isUncounted ? 0 : usage.input + usage.output - worstCaseTokens,
        });
      });
    } finally {
      this.settlements++;
      this.inFlight.get(id)?.resolve();
      this.inFlight.delete(id);
    }
  }
}
