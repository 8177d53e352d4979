export const MAX_CALL_LENGTH = 250_000;
export const MAX_NESTING = 64;
/** Commands and words, counting each turn of a loop. */
export const MAX_STEPS = 50_000;
/** All the text that a command's variables and substitutions expand to. */
export const MAX_EXPANDED_LENGTH = 20_000_000;
/** Past this many entries on disk, a glob or a search goes by the list of frozen files alone. */
export const MAX_ENTRIES = 10_000;

export class PastLimit extends Error {}

export function within(limit: number, count: number, unit: string): void {
  if (count > limit) throw new PastLimit(`It is past the limit of ${limit} ${unit}.`);
}
