/** Of a shell command, and of each script that it hands to a shell or an interpreter. */
export const MAX_SCRIPT_LENGTH = 250_000;
export const MAX_NESTING = 64;
/** Commands, words and effects, counting each turn of a loop. */
export const MAX_STEPS = 50_000;
export const MAX_BRACE_WORDS = 1000;
/** Linux takes no more than this for all of a program's arguments. */
export const MAX_WORD_LENGTH = 2_000_000;
/** All the text that a command's variables and substitutions expand to. */
export const MAX_EXPANDED_LENGTH = 20_000_000;
export const MAX_PATH_LENGTH = 4096;
/** Some clients let a call through when its hook times out, so the gate gives up first. */
export const MAX_SECONDS = 20;
/** Past this many entries on disk, a glob or a search goes by the list of frozen files alone. */
export const MAX_ENTRIES = 10_000;

export class PastLimit extends Error {}

export function within(limit: number, count: number, unit: string): void {
  if (count > limit) throw new PastLimit(`It is past the limit of ${limit} ${unit}.`);
}
