import { type Kysely, type RawBuilder, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import { chunksOf } from "../base/lists.ts";
import { BATCH, type PageRequest } from "./paging.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

/*
 * The plain reads and writes. Each keeps to the store's project, so that no query has to remember to. They are for
 * this folder alone: other code calls the queries that have names.
 */

type ProjectDatabase = Pick<Store, "db" | "projectId">;

type ProjectTable = Exclude<keyof Tables, "migrations" | "projects">;

export type RowValues<T extends ProjectTable> = Omit<Tables[T], "project_id">;

/** A list takes any of its values. A column that is undefined is not asked about. */
type Match<T extends ProjectTable> = {
  [Column in keyof RowValues<T>]?: RowValues<T>[Column] | readonly RowValues<T>[Column][];
};

export type Condition = RawBuilder<SqlBool>;

/** Kysely cannot check the columns of a table that is a type parameter. The signatures below do. */
const unchecked = ({ db }: ProjectDatabase): Kysely<Record<string, Record<string, unknown>>> => db as never;

export const among = (column: string, values: readonly unknown[]): Condition =>
  values.length > 0 ? sql`${sql.ref(column)} in (${sql.join(values)})` : sql`1 = 0`;

function matching({ projectId }: ProjectDatabase, match: object): Condition {
  const terms = Object.entries<unknown>({ project_id: projectId, ...match }).flatMap(([column, value]) => {
    if (value === undefined) return [];
    if (value === null) return [sql`${sql.ref(column)} is null`];
    return [Array.isArray(value) ? among(column, value) : sql`${sql.ref(column)} = ${value}`];
  });
  return sql`${sql.join(terms, sql` and `)}`;
}

/** The start of a query. */
export function rowsIn<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  match: Match<T> = {},
): SelectQueryBuilder<Tables, T, object> {
  return unchecked(store).selectFrom<string>(table).where(matching(store, match)) as never;
}

export function readRows<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  match: Match<T> = {},
): Promise<Tables[T][]> {
  return rowsIn(store, table, match).selectAll().execute() as never;
}

export async function hasRows<Known, T extends keyof Known>(
  query: SelectQueryBuilder<Known, T, object>,
): Promise<boolean> {
  return (await query.select(sql`1`.as("one")).limit(1).execute()).length > 0;
}

/** Lists run from the newest id down, so a row that arrives meanwhile shifts no page. */
export function newestFirst<T extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, T, Row>,
  { limit, before }: PageRequest,
): Promise<Row[]> {
  const older = before ? query.where(sql<SqlBool>`id < ${before}`) : query;
  return older.orderBy(sql`id`, "desc").limit(limit).execute() as Promise<Row[]>;
}

export async function insertRows<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  rows: readonly RowValues<T>[],
): Promise<void> {
  for (const chunk of chunksOf(rows, BATCH)) {
    const own = chunk.map((row) => ({ ...row, project_id: store.projectId }));
    await unchecked(store).insertInto<string>(table).values(own).execute();
  }
}

/** Leaves out the rows whose key is taken. Returns how many went in. */
export async function insertNewRows<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  rows: readonly RowValues<T>[],
): Promise<number> {
  let added = 0;
  for (const chunk of chunksOf(rows, BATCH)) {
    const { numInsertedOrUpdatedRows } = await unchecked(store)
      .insertInto<string>(table)
      .values(chunk.map((row) => ({ ...row, project_id: store.projectId })))
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    added += Number(numInsertedOrUpdatedRows);
  }
  return added;
}

/** Where a row of the project has the same `key`, that one gets `changes` instead. Returns the row as it then is. */
export function upsertRow<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  key: (keyof RowValues<T> & string)[],
  row: RowValues<T>,
  changes: Partial<RowValues<T>> = row,
): Promise<Tables[T]> {
  return unchecked(store)
    .insertInto<string>(table)
    .values({ ...row, project_id: store.projectId })
    .onConflict((conflict) => conflict.columns(["project_id", ...key]).doUpdateSet(changes as object))
    .returningAll()
    .executeTakeFirstOrThrow() as never;
}

/** Returns whether any row matched. */
export async function updateRows<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  match: Match<T>,
  changes: Partial<RowValues<T>>,
): Promise<boolean> {
  const update = unchecked(store)
    .updateTable<string>(table)
    .set(changes as object);
  return (await update.where(matching(store, match)).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
}

export async function deleteRows<T extends ProjectTable>(
  store: ProjectDatabase,
  table: T,
  match: Match<T>,
): Promise<void> {
  await unchecked(store).deleteFrom<string>(table).where(matching(store, match)).execute();
}
