import { sha256 } from "../../base/text.ts";

/** Up to `count` items, the same ones for the same seed. */
export function pick<T>(items: readonly T[], count: number, seed: string): T[] {
  const ranked = items.map((item, index) => ({ item, rank: sha256(`${seed} ${index}`) }));
  return ranked
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, count)
    .map(({ item }) => item);
}
