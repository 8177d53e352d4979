/** The ISO time so long from now. */
export function inMs(delayMs: number): string {
  return new Date(Date.now() + delayMs).toISOString();
}

/** The last `count` days in UTC, today last. */
export function recentDays(count: number): string[] {
  const dayAt = (back: number): string => inMs(-back * 86_400_000).slice(0, 10);
  return Array.from({ length: count }, (_, index) => dayAt(count - 1 - index));
}
