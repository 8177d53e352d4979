import type { Dice } from "../../agent/metered-model.ts";

const SAMPLING_TEMPERATURE = 0.8;

/** Samples are only worth counting if they can differ. */
export function diceForSample({ temperature = 0, seed }: Dice, index: number): Dice {
  return { temperature: Math.max(temperature, SAMPLING_TEMPERATURE), seed: (seed ?? 0) + index + 1 };
}
