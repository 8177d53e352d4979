/** Money is counted in whole micro-dollars, so that sums are exact. */
export function toMicroUsd(dollars: number): number {
  return Math.floor(dollars * 1e6 + 1e-6);
}

export function toUsd(microUsd: number): number {
  return microUsd / 1e6;
}

export function formatUsd(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

/** A cost that is not known is never shown as nothing. */
export function formatSpend(dollars: number, partlyUnknown = false): string {
  if (!partlyUnknown) return formatUsd(dollars);
  return dollars > 0 ? `${formatUsd(dollars)} and an unknown amount` : "an unknown amount";
}
