/** Lists are newest first. `before` is the `next` of the page before. */
export interface PageRequest {
  limit: number;
  before?: string;
}

export interface Page<T> {
  items: T[];
  /** Null on the last page. */
  next: string | null;
}

/** For a query that asked for one row more than the limit. */
export function pageOf<T>(rows: readonly T[], limit: number, cursorOf: (row: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? cursorOf(last) : null };
}

/** `read` is asked for one row more than the limit, which shows whether another page follows. */
export async function readPage<Request extends PageRequest, T extends { id: string }>(
  request: Request,
  read: (request: Request) => Promise<readonly T[]>,
): Promise<Page<T>> {
  return pageOf(await read({ ...request, limit: request.limit + 1 }), request.limit, ({ id }) => id);
}

/** Rows to read or write at once. An insert of that many stays below both engines' limit on parameters. */
export const BATCH = 500;

/** Walks a table of any size. `after` reads the rows that follow one, or the first. */
export async function* inBatches<Row>(after: (last?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let batch = await after(); batch.length > 0; batch = await after(batch.at(-1))) yield batch;
}
