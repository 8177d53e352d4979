export interface PageRequest {
  limit: number;
  /** The `next` of the page before. */
  cursor?: string;
}

export interface Page<T> {
  items: T[];
  next: string | null;
}

/** Sorts after every id. */
const END = "g";

/** Lists run from the newest id down, so a row that arrives meanwhile shifts no page. */
export function before({ cursor }: PageRequest): string {
  return cursor ?? END;
}

/** `rows` were asked for with one more than the limit, which tells whether a page follows. */
export function pageOf<T>(rows: T[], { limit }: PageRequest, cursorOf: (last: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? cursorOf(last) : null };
}

export const byId = ({ id }: { id: string }): string => id;

/** The last `count` days in UTC, today last. */
export function recentDays(count: number): string[] {
  const dayAt = (back: number): string => new Date(Date.now() - back * 86_400_000).toISOString().slice(0, 10);
  return Array.from({ length: count }, (_, index) => dayAt(count - 1 - index));
}
