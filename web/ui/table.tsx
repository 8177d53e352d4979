import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSteady } from "../api/queries.ts";
import { Button } from "./controls.tsx";
import { Loaded, Problem } from "./states.tsx";

export interface Column<Row> {
  name: string;
  /** The `main` column takes the spare width. It and `text` may wrap. */
  kind?: "main" | "text" | "number" | "actions";
  /** The value makes no sense alone, so a narrow screen, which has no header, puts the name before it. */
  named?: boolean;
  /** Left out where space is short. */
  minor?: boolean;
  cell(row: Row): ReactNode;
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string;
}

export function Table<Row>({ rows, columns, keyOf }: TableProps<Row>): ReactNode {
  return (
    <div className="table-frame">
      <table className="table">
        <thead>
          <tr>
            {columns.map(({ name, kind, minor }) => (
              <th key={name} scope="col" data-kind={kind} data-minor={minor}>
                <span className={kind === "actions" ? "unseen" : undefined}>{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ name, kind, named = kind === "number", minor, cell }) => (
                <td key={name} data-kind={kind} data-minor={minor} data-label={named ? name : undefined}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedTableProps<Row> extends Omit<TableProps<Row>, "rows"> {
  list: UseInfiniteQueryResult<Row[]>;
  empty: ReactNode;
}

export function PagedTable<Row>({ list, empty, ...table }: PagedTableProps<Row>): ReactNode {
  return (
    <>
      <Loaded query={useSteady(list)}>
        {(rows) => (rows.length > 0 ? <Table rows={rows} {...table} /> : !list.hasNextPage && empty)}
      </Loaded>
      {list.hasNextPage && (
        <div className="more">
          {list.isFetchNextPageError && <Problem error={list.error} />}
          <Button look="quiet" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
