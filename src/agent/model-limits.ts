import { blamesReplyLength, type Setting, settingBlamed, statedContextTokens } from "./trouble.ts";

const FIRST_ROOM = 8192;
/** No model that thinks allows less. */
const MOST_ROOM = 64_000;
const LEAST_ROOM = 1024;
const GROWTH = 4;

/** A reply gets no more of the context than this. */
const SHARE_FOR_REPLY = 1 / 4;

/** What a model takes, as far as the config, the price list and its own complaints tell. */
export class ModelLimits {
  private readonly dropped = new Set<Setting>();
  private wanted: number;
  private most: number;

  constructor(
    maxOutputTokens: number | undefined,
    /** Null until it is known. */
    public contextTokens: number | null,
  ) {
    this.wanted = maxOutputTokens ?? FIRST_ROOM;
    this.most = maxOutputTokens ?? MOST_ROOM;
    if (contextTokens && !maxOutputTokens) this.fitInto(contextTokens);
  }

  /** The tokens that the next reply gets, thinking included. What one reply needed, the later ones get too. */
  get room(): number {
    return Math.min(this.wanted, this.most);
  }

  /** Serves where the budget has no place for more. */
  get usualRoom(): number {
    return Math.min(FIRST_ROOM, this.room);
  }

  takes(setting: Setting): boolean {
    return !this.dropped.has(setting);
  }

  private fitInto(contextTokens: number): void {
    this.most = Math.min(this.most, Math.max(LEAST_ROOM, Math.floor(contextTokens * SHARE_FOR_REPLY)));
  }

  /** After a reply that ran out of `room`. False if it can have no more. */
  widen(room: number): boolean {
    this.wanted = Math.max(this.wanted, room * GROWTH);
    return this.room > room;
  }

  /** After an overflow at about `tokens`. */
  overflowed(complaint: string, tokens: number): void {
    const stated = statedContextTokens(complaint);
    this.contextTokens = Math.min(stated ?? tokens, this.contextTokens ?? Number.POSITIVE_INFINITY);
    this.fitInto(this.contextTokens);
  }

  /** Learns from a request that was turned away. False if the next would be no different. */
  yieldTo(complaint: string, sent: { settings: Setting[]; room: number }): boolean {
    const setting = settingBlamed(complaint, sent.settings);
    if (setting) return Boolean(this.dropped.add(setting));
    if (!blamesReplyLength(complaint) || sent.room <= LEAST_ROOM) return false;
    this.most = Math.min(this.most, Math.floor(sent.room / 2));
    return true;
  }
}
