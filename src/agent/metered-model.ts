import type { ModelMessage, ToolSet } from "ai";
import { Refusal } from "../base/refusal.ts";
import { type Charge, type Ledger, type ModelCall, NO_TOKENS, type SpendingTask } from "../budget/ledger.ts";
import { formatUsd, toUsd } from "../budget/money.ts";
import { type Pricing, termsOf, worstCase } from "../budget/prices.ts";
import { type ModelConfig, modelName } from "../config/model-schema.ts";
import { TURNED_AWAY } from "../store/spending/calls.ts";
import type { FailedCall } from "./failed-call.ts";
import { type Call, type FinishedCall, type ReplyContent, send } from "./model-call.ts";
import { ModelLimits } from "./model-limits.ts";
import { Patience, USUAL_WAITING, type WaitLimits } from "./patience.ts";
import type { Connection } from "./providers/adapter.ts";
import { connect } from "./providers/connect.ts";
import { grownBy, likelyTokens, mostTokens, type RequestSize, sizeOf } from "./request-size.ts";
import type { Setting } from "./trouble.ts";

/** What is left out is the provider's to choose. */
export interface Sampling {
  temperature?: number;
  seed?: number;
}

export interface ModelRequest {
  issue: SpendingTask;
  system: string;
  messages: ModelMessage[];
  tools?: ToolSet;
  /** The tool that the reply must call, which holds it to that tool's schema. */
  mustCall?: string;
  sampling: Sampling;
  /** Whether the text of a reply that was cut off will do as it is. */
  isEnough?(text: string): boolean;
  /** Is told of a wait as it begins. */
  onWait?(note: string): void;
  signal: AbortSignal;
}

export interface ModelReply extends ReplyContent {
  kind: "reply";
  /** Says which settings the provider does not take. */
  notes: string[];
  /** As the provider counted them, if it did. */
  inputTokens: number | undefined;
}

/** `cut-off`: the reply did not fit into the most room that it can have. `rejected`: the provider refused. */
export type ModelAnswer = ModelReply | { kind: "budget" | "rejected" | "cut-off" | "overflow"; reason: string };

/** A conversation as of its last call. */
interface Counted {
  size: RequestSize;
  tokens: number;
}

/** A model whose every call is reserved in the ledger first, retries included. */
export class MeteredModel {
  /** By a conversation's first message, which stays the same while the conversation grows. */
  private readonly counted = new WeakMap<object, Counted>();
  private hasAnswered = false;

  private constructor(
    private readonly config: ModelConfig,
    private readonly parts: { connection: Connection; pricing: Pricing; ledger: Ledger; waiting: WaitLimits },
    readonly limits: ModelLimits,
  ) {}

  static async open(config: ModelConfig, ledger: Ledger, waiting = USUAL_WAITING): Promise<MeteredModel> {
    // The library would print its warnings to standard output, in the middle of our JSON.
    Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
    const { pricing, contextTokens } = await termsOf(config);
    const limits = new ModelLimits(config.maxOutputTokens, contextTokens);
    return new MeteredModel(config, { connection: await connect(config), pricing, ledger, waiting }, limits);
  }

  private countedOf({ messages: [first] }: Pick<ModelRequest, "messages">): Counted | undefined {
    return first && this.counted.get(first);
  }

  /** The provider's count at the last call, and a guess at what has been added since. */
  async likelyTokens(request: Pick<ModelRequest, "system" | "messages" | "tools">): Promise<number> {
    const before = this.countedOf(request);
    return (before?.tokens ?? 0) + likelyTokens(grownBy(await sizeOf(request), before?.size));
  }

  /** Throws if the model cannot be used at all. */
  async ask(request: ModelRequest): Promise<ModelAnswer> {
    const { limits } = this;
    const name = modelName(this.config);
    const patience = new Patience(this.parts.waiting.minutes);
    for (let leastRoom = 0; ; ) {
      request.signal.throwIfAborted();
      const paid = await this.pay(request, Math.min(limits.room, Math.max(leastRoom, limits.usualRoom)));
      if ("reason" in paid) return { kind: "budget", reason: paid.reason };
      const { sent, room, settings } = paid;
      const words = "message" in sent ? sent.message : `The reply ended with "${sent.ending}".`;
      if (
        "content" in sent &&
        (sent.kind === "answered" || (sent.kind === "cut-off" && request.isEnough?.(sent.content.text)))
      )
        return { kind: "reply", ...sent.content, notes: this.notesOn(request, sent), inputTokens: sent.usage?.input };
      request.signal.throwIfAborted();
      if (sent.kind === "cut-off") {
        if (!limits.widen(room)) return { kind: "cut-off", reason: `The reply did not fit into ${room} tokens.` };
        leastRoom = 2 * room;
      } else if (sent.kind === "overflow") {
        limits.overflowed(words, (await this.likelyTokens(request)) + room);
        // Some servers count the room for the reply, and a lone question has nothing else to give up.
        if (request.messages.length > 1 || limits.room >= room)
          return { kind: "overflow", reason: `The request is too long for ${name}. ${words}` };
      } else if (sent.kind === "refused") {
        if ("content" in sent || !limits.yieldTo(words, { settings, room }))
          return { kind: "rejected", reason: `${name} rejected the request. ${words}` };
      } else if ("message" in sent) await this.waitOut(sent, patience, request);
    }
  }

  private async waitOut(failure: FailedCall, patience: Patience, request: ModelRequest): Promise<void> {
    const name = modelName(this.config);
    const { waiting } = this.parts;
    const next = failure.kind === "account" ? { givenUp: "" } : patience.after(failure, this.hasAnswered);
    if ("givenUp" in next) {
      const isBusy = failure.kind === "overloaded" && failure.wasReached;
      throw new Refusal("MODEL_UNAVAILABLE", {
        problem: `${name} cannot be used. ${failure.message} ${next.givenUp}`.trim(),
        remedy: isBusy
          ? "Try again later, or set another agent.model."
          : "Check agent.model, its key and the account's limits. `fairgreen doctor --model` tries them.",
      });
    }
    request.onWait?.(`${name} does not answer, and is tried again for up to ${waiting.minutes} minutes.`);
    await waiting.wait(next.waitMs, request.signal);
  }

  private settingsAsked({ sampling, mustCall }: ModelRequest): Setting[] {
    const asked: Record<Setting, unknown> = {
      temperature: sampling.temperature,
      seed: sampling.seed,
      effort: this.config.effort,
      "forced tool call": mustCall,
      "cache marker": this.parts.connection.cacheMark ?? undefined,
    };
    return (Object.keys(asked) as Setting[]).filter((setting) => asked[setting] !== undefined);
  }

  private notesOn(request: ModelRequest, { ignored }: FinishedCall): string[] {
    return this.settingsAsked(request)
      .filter((setting) => ignored.includes(setting) || !this.limits.takes(setting))
      .map((setting) => `${this.config.name} takes no ${setting}, so none was sent.`);
  }

  private callFor(request: ModelRequest, settings: Setting[], room: number): Call {
    const { issue, system, messages, tools, sampling, signal } = request;
    const ifTaken = <T>(setting: Setting, value: T): T | undefined => (settings.includes(setting) ? value : undefined);
    return {
      task: issue.id,
      system,
      messages,
      tools,
      mustCall: ifTaken("forced tool call", request.mustCall),
      temperature: ifTaken("temperature", sampling.temperature),
      seed: ifTaken("seed", sampling.seed),
      effort: ifTaken("effort", this.config.effort),
      marksCache: settings.includes("cache marker"),
      maxOutputTokens: room,
      signal,
    };
  }

  /** Reserves, sends and settles one call. Its reply gets `leastRoom` where the budget has no place for more. */
  private async pay(
    request: ModelRequest,
    leastRoom: number,
  ): Promise<{ sent: FinishedCall | FailedCall; room: number; settings: Setting[] } | { reason: string }> {
    const { connection, pricing, ledger } = this.parts;
    const size = await sizeOf(request);
    const before = this.countedOf(request);
    const newTokens = mostTokens(grownBy(size, before?.size));
    const withRoom = (room: number): ModelCall & { worstCaseTokens: number } => ({
      task: request.issue,
      model: modelName(this.config),
      worstCaseMicroUsd: worstCase(pricing, mostTokens(size), room),
      worstCaseTokens: newTokens + room,
    });
    const least = withRoom(leastRoom);
    const reservation = await ledger.reserve(withRoom(this.limits.room), least);
    if (!reservation) {
      const { deniedBy } = ledger;
      const cost = deniedBy.includes("Usd")
        ? formatUsd(toUsd(least.worstCaseMicroUsd))
        : `${least.worstCaseTokens} tokens`;
      return { reason: `The next call could cost ${cost}, which would pass ${deniedBy}.` };
    }
    const room = (reservation.worstCaseTokens ?? 0) - newTokens;
    const settings = this.settingsAsked(request).filter((setting) => this.limits.takes(setting));
    const sent = await send(connection, this.callFor(request, settings, room));
    await ledger.settle(reservation, this.chargeFor(sent, reservation.worstCaseMicroUsd, before));
    const [first] = request.messages;
    if ("content" in sent) {
      this.hasAnswered = true;
      if (first && sent.usage) this.counted.set(first, { size, tokens: sent.usage.input });
    }
    return { sent, room, settings };
  }

  private chargeFor(sent: FinishedCall | FailedCall, reserved: number, before: Counted | undefined): Charge {
    if ("message" in sent) {
      const { mayBeBilled, message } = sent;
      const reason = `${TURNED_AWAY}: ${message}`;
      return { microUsd: mayBeBilled ? reserved : 0, usage: NO_TOKENS, isUncounted: mayBeBilled, reason };
    }
    const { kind, ending, usage, billedUsd } = sent;
    const reason = kind === "refused" || kind === "overflow" ? `${TURNED_AWAY}: ${ending}` : undefined;
    if (!usage)
      return {
        microUsd: reserved,
        usage: NO_TOKENS,
        isUncounted: true,
        reason: reason ?? "the reply gave no token counts",
      };
    const microUsd = billedUsd === undefined ? this.parts.pricing(usage) : Math.ceil(billedUsd * 1e6 - 1e-6);
    return { microUsd, usage, reason, repeatedTokens: Math.min(usage.input, before?.tokens ?? 0) };
  }
}
