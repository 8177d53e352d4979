import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../base/refusal.ts";
import type { Scrubber } from "../base/secrets.ts";
import type { TokenUsage } from "../base/token-usage.ts";
import { chargeCall, committedIn, insertCall } from "../store/spending/calls.ts";
import { type Cap, committedOn, SESSION_CAP, takeFromDay, today } from "../store/spending/caps.ts";
import { holdEnd, isAnyHeld, keepHolding } from "../store/spending/holds.ts";
import { inTransaction, newId, type Store } from "../store/store.ts";
import { toMicroUsd } from "./money.ts";

export const NO_TOKENS: TokenUsage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** What money is spent on. */
export interface SpendingTask {
  id: string;
  title: string;
}

export interface ModelCall {
  task: SpendingTask;
  model: string;
  worstCaseMicroUsd: number;
  worstCaseTokens?: number;
}

export interface Reservation extends ModelCall {
  id: string;
  day: string;
}

export interface Charge {
  microUsd: number;
  usage: TokenUsage;
  /** Its tokens are not known, so all that were reserved count. */
  isUncounted?: boolean;
  /** The part of the input that earlier calls have counted. A limit on tokens counts each once. */
  repeatedTokens?: number;
  /** Why this is not simply the price of the tokens. */
  reason?: string;
}

/** For a ledger that spends beside other processes. */
export interface Sharing {
  maxUsdPerDay: number | undefined;
  /** The most that one heal spends, as for one fix session. */
  maxBudgetUsd: number;
  /** Ends a wait for their calls. */
  signal: AbortSignal;
  scrub: Scrubber;
}

interface NoRoom {
  /** Its key in the config. */
  limit: string;
  /** Another process has a call in flight, which may cost less than it reserved. */
  mayOpen: boolean;
}

const DAY_SETTING = "agent.maxUsdPerDay";
const LOOK_AGAIN_MS = 250;

/**
 * The spending of one fix session or campaign. A call's worst case is reserved before it is sent, and settled after.
 * A reservation that is never settled, as after a crash, stays counted.
 */
export class Ledger {
  /** The key in the config of the limit that turned the last call away. */
  deniedBy: string;
  private readonly inFlight = new Map<string, { settled: Promise<void>; release(): void }>();
  private readonly spent = new Map<string, number>();
  private readonly dayCap: number | undefined;
  private settlements = 0;

  constructor(
    private readonly store: Store,
    private readonly sessionId: string | null,
    readonly cap: Cap = SESSION_CAP,
    private readonly sharing?: Sharing,
  ) {
    this.deniedBy = cap.setting;
    this.dayCap = sharing?.maxUsdPerDay === undefined ? undefined : toMicroUsd(sharing.maxUsdPerDay);
  }

  /** By this process. */
  spentMicroUsd(issueId?: string): number {
    if (issueId !== undefined) return this.spent.get(issueId) ?? 0;
    return [...this.spent.values()].reduce((sum, amount) => sum + amount, 0);
  }

  /** What could be reserved now. */
  async freeMicroUsd(): Promise<number> {
    const { store, dayCap } = this;
    return Math.min(
      await this.cap.free(store, this.sessionId ?? ""),
      await this.freeOfBudget(store),
      dayCap === undefined ? Number.POSITIVE_INFINITY : dayCap - (await committedOn(store, today())),
    );
  }

  /** A heal's own cap is in tokens, so its dollars are summed from its calls. */
  private async freeOfBudget(store: Store): Promise<number> {
    const { cap, sharing, sessionId } = this;
    if (cap.lane === "fix" || !sharing) return Number.POSITIVE_INFINITY;
    return toMicroUsd(sharing.maxBudgetUsd) - (await committedIn(store, sessionId ?? ""));
  }

  /**
   * Null if the call could pass a cap. While other calls are in flight it waits, since they may cost less. A call
   * that is given as a function is sized anew for each try. `smaller` is reserved where the call does not fit.
   */
  async reserve(wanted: ModelCall | (() => Promise<ModelCall>), smaller?: ModelCall): Promise<Reservation | null> {
    for (;;) {
      const settledBefore = this.settlements;
      const call = typeof wanted === "function" ? await wanted() : wanted;
      const answer = await inTransaction(this.store, async (locked) => {
        const first = await this.tryReserve(locked, call);
        return "id" in first || !smaller ? first : this.tryReserve(locked, smaller);
      });
      if ("id" in answer) return this.hold(answer);
      if (this.settlements > settledBefore) continue;
      if (this.inFlight.size > 0) await Promise.race([...this.inFlight.values()].map(({ settled }) => settled));
      else if (answer.mayOpen) await sleep(LOOK_AGAIN_MS).then(() => this.sharing?.signal.throwIfAborted());
      else {
        this.deniedBy = answer.limit;
        await this.insert(
          this.store,
          smaller ?? call,
          "denied",
          `its worst case would pass ${answer.limit.split(".").at(-1)}`,
        );
        return null;
      }
    }
  }

  /** Records that something was not done, and why. */
  async refuse(task: SpendingTask, model: string, reason: string): Promise<void> {
    await this.insert(this.store, { task, model, worstCaseMicroUsd: 0 }, "denied", reason);
  }

  /** A limit that is full stays locked until we have looked for holds, so that none is settled unseen. */
  private async tryReserve(locked: Store, call: ModelCall): Promise<Reservation | NoRoom> {
    const { worstCaseMicroUsd: microUsd, worstCaseTokens: tokens = 0 } = call;
    const day = today();
    const { cap, sessionId, sharing } = this;
    const noRoom = async (limit: string, within: string | null): Promise<NoRoom> => ({
      limit,
      mayOpen: sharing !== undefined && (await isAnyHeld(locked, within)),
    });
    if (sessionId === null) return { limit: cap.setting, mayOpen: false };
    // A conditional write that fails locks nothing.
    await cap.correct(locked, sessionId, { microUsd: 0, tokens: 0 });
    if (microUsd > (await this.freeOfBudget(locked))) return noRoom(SESSION_CAP.setting, sessionId);
    if (!(await cap.take(locked, sessionId, { microUsd, tokens }))) return noRoom(cap.setting, sessionId);
    if (await takeFromDay(locked, day, microUsd, this.dayCap)) {
      return { ...call, day, id: await this.insert(locked, call, "reserved", null) };
    }
    await cap.correct(locked, sessionId, { microUsd: -microUsd, tokens: -tokens });
    return noRoom(DAY_SETTING, null);
  }

  private hold(reservation: Reservation): Reservation {
    const { id } = reservation;
    const letGo = this.sharing && keepHolding(this.store, id);
    let release = (): void => {};
    const settled = new Promise<void>((done) => {
      release = done;
    });
    this.inFlight.set(id, { settled: settled.then(letGo), release });
    return reservation;
  }

  private scrubbed(text: string | null): string | null {
    return text && this.sharing ? this.sharing.scrub(text) : text;
  }

  private async insert(
    store: Store,
    call: ModelCall,
    state: "reserved" | "denied",
    reason: string | null,
  ): Promise<string> {
    const id = newId();
    const { task, model, worstCaseMicroUsd } = call;
    await insertCall(store, {
      id,
      state,
      model,
      lane: this.cap.lane,
      session_id: this.sessionId,
      issue_id: task.id,
      reserved_micro_usd: worstCaseMicroUsd,
      subject: this.scrubbed(task.title) ?? "",
      reason: this.scrubbed(reason),
      held_until: state === "reserved" && this.sharing ? holdEnd() : null,
    });
    return id;
  }

  async settle(reservation: Reservation, charge: Charge): Promise<void> {
    const { id, task } = reservation;
    const write = (): Promise<void> => inTransaction(this.store, (locked) => this.charge(locked, reservation, charge));
    this.spent.set(task.id, this.spentMicroUsd(task.id) + charge.microUsd);
    try {
      await write().catch((error: unknown) =>
        errorCode(error) === "DATABASE_UNREACHABLE" ? write() : Promise.reject(error),
      );
    } finally {
      this.settlements++;
      this.inFlight.get(id)?.release();
      this.inFlight.delete(id);
    }
  }

  /** A second charge for one reservation changes nothing. */
  private async charge(locked: Store, reservation: Reservation, charge: Charge): Promise<void> {
    const { id, day, worstCaseMicroUsd, worstCaseTokens = 0 } = reservation;
    const { microUsd, usage, isUncounted, repeatedTokens = 0, reason = null } = charge;
    if (!(await chargeCall(locked, id, microUsd, usage, this.scrubbed(reason)))) return;
    const tokens = isUncounted ? 0 : usage.input - repeatedTokens + usage.output - worstCaseTokens;
    await this.cap.correct(locked, this.sessionId ?? "", { microUsd: microUsd - worstCaseMicroUsd, tokens });
    await takeFromDay(locked, day, microUsd - worstCaseMicroUsd, undefined);
  }
}
