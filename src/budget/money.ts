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
