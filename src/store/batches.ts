/** Rows to read or write at once. An insert of that many stays below both engines' limit on parameters. */
export const BATCH = 500;

/** Walks a table of any size. `after` reads the rows that follow one, or the first. */
export async function* inBatches<Row>(after: (last?: Row) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let batch = await after(); batch.length > 0; batch = await after(batch.at(-1))) yield batch;
}
