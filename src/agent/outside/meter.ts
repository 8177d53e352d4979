import type { TokenUsage } from "../../base/token-usage.ts";
import { type Charge, NO_TOKENS } from "../../budget/ledger.ts";
import type { Pricing } from "../../budget/prices.ts";
import type { ClientReport, Usage } from "../../clients/driver.ts";
import { COST_UNKNOWN } from "../../store/spending/calls.ts";

export type PriceList = (model: string | undefined) => Pricing | null;

const isCount = (value: number): boolean => Number.isFinite(value) && value >= 0;

function sumOf(usages: Usage[]): TokenUsage {
  const sum = (key: keyof TokenUsage): number => usages.reduce((total, { tokens }) => total + (tokens?.[key] ?? 0), 0);
  return { input: sum("input"), cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite"), output: sum("output") };
}

/** What one run of a client has cost, by its own reports. */
export class Meter {
  private readonly calls = new Map<string | symbol, Usage>();
  private total: Usage[] | null = null;
  private model: string | undefined;
  private readonly priced = new WeakMap<Usage, number>();

  constructor(private readonly prices: PriceList) {}

  see(report: ClientReport): void {
    if (report.type === "model") this.model = report.name;
    if (report.type === "usage") this.calls.set(report.id ?? Symbol(), report.usage);
    if (report.type === "total") this.total = report.usages;
  }

  /** Prices rise with the size of a request, so single calls are priced better than a total of the same tokens. */
  private get usages(): Usage[] {
    const calls = [...this.calls.values()];
    if (!this.total) return calls;
    const knowsMore = this.total.some(({ usd }) => usd !== undefined) || sumOf(this.total).input > sumOf(calls).input;
    return knowsMore ? this.total : calls;
  }

  private costOf(usage: Usage): number | null {
    const { usd, tokens, model = this.model } = usage;
    if (usd !== undefined && isCount(usd)) return Math.round(usd * 1e6);
    if (!tokens || !Object.values(tokens).every(isCount)) return null;
    const cost = this.priced.get(usage) ?? this.prices(model)?.(tokens);
    if (cost !== undefined) this.priced.set(usage, cost);
    return cost ?? null;
  }

  /** The part of the cost that is known. */
  get microUsd(): number {
    return this.usages.reduce((sum, usage) => sum + (this.costOf(usage) ?? 0), 0);
  }

  get dearestCall(): number {
    return [...this.calls.values()].reduce((most, usage) => Math.max(most, this.costOf(usage) ?? 0), 0);
  }

  /** Why the cost is not known; null if it is. */
  get gap(): string | null {
    const { usages } = this;
    const unpriced = usages.find((usage) => this.costOf(usage) === null);
    if (!unpriced && (usages.length > 0 || this.total)) return null;
    if (!unpriced?.tokens) return "it reported neither dollars nor tokens";
    return `no price is known for ${unpriced.model ?? this.model ?? "its model"}; set agent.outside.pricePerMillion`;
  }

  charge(wasStopped: boolean): Charge {
    const usage = sumOf(this.usages);
    const cutShort = wasStopped && !this.total ? "it was stopped, so its last call may be missing" : undefined;
    return {
      microUsd: this.microUsd,
      usage: Object.values(usage).every(isCount) ? usage : NO_TOKENS,
      reason: this.gap ? `${COST_UNKNOWN}: ${this.gap}` : cutShort,
    };
  }
}
