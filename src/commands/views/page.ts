export const byId = ({ id }: { id: string }): string => id;

/** The last `count` days in UTC, today last. */
export function recentDays(count: number): string[] {
  const dayAt = (back: number): string => new Date(Date.now() - back * 86_400_000).toISOString().slice(0, 10);
  return Array.from({ length: count }, (_, index) => dayAt(count - 1 - index));
}
