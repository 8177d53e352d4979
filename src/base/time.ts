/** The ISO time so long from now. */
export function inMs(delayMs: number): string {
  return new Date(Date.now() + delayMs).toISOString();
}
