import { sha256 } from "../../base/text.ts";

const Z_95 = 1.96;
const RESAMPLES = 1000;

/** A figure and its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** Wilson's interval, which stays honest for few trials and for none or all of them. Null without trials. */
export function rate(hits: number, trials: number): Estimate | null {
  if (trials === 0) return null;
  const value = hits / trials;
  const spread = Z_95 ** 2 / trials;
  const centre = (value + spread / 2) / (1 + spread);
  const margin = (Z_95 * Math.sqrt((value * (1 - value)) / trials + spread / (4 * trials))) / (1 + spread);
  return { value, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

export function shareOf<T>(among: readonly T[], counts: (each: T) => boolean): Estimate | null {
  return rate(among.filter(counts).length, among.length);
}

/** All that was used, over the number of successes, with a seeded bootstrap interval. Null without a success. */
export function perSuccess(trials: readonly { used: number; success: boolean }[]): Estimate | null {
  const ratio = (sample: typeof trials): number =>
    sample.reduce((sum, { used }) => sum + used, 0) / sample.filter(({ success }) => success).length;
  const value = ratio(trials);
  if (!Number.isFinite(value)) return null;
  const draw = (round: number, index: number): number =>
    Number.parseInt(sha256(`${round} ${index}`).slice(0, 8), 16) % trials.length;
  const ratios = Array.from({ length: RESAMPLES }, (_, round) =>
    ratio(trials.flatMap((_, index) => trials[draw(round, index)] ?? [])),
  )
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const at = (share: number): number => ratios[Math.floor(share * (ratios.length - 1))] ?? value;
  return { value, low: at(0.025), high: at(0.975) };
}
