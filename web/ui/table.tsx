import type { ReactNode } from "react";

export interface Column<Row> {
  name: string;
  /** The `main` column takes the spare width. It and `text` may wrap. */
  kind?: "main" | "text" | "number" | "actions";
  /** The value makes no sense alone, so a narrow screen, which has no header, puts the name before it. */
  named?: boolean;
  /** Left out on a narrow screen. */
  minor?: boolean;
  cell(row: Row): ReactNode;
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  keyOf(row: Row, index: number): string | number;
}

export function Table<Row>({ rows, columns, keyOf }: TableProps<Row>): ReactNode {
  return (
    <div className="table-frame">
      <table className="table">
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} scope="col" data-kind={kind}>
                <span className={kind === "actions" ? "unseen" : undefined}>{name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)}>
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

interface ListProps<Item> {
  items: readonly Item[];
  className: string;
  children(item: Item, index: number): ReactNode;
}

/** For records that have no id and keep their order, such as findings or events. */
export function List<Item>({ items, className, children }: ListProps<Item>): ReactNode {
  if (items.length === 0) return null;
  return (
    <ul className={className}>
      {[...items.entries()].map(([position, item]) => (
        <li key={position}>{children(item, position)}</li>
      ))}
    </ul>
  );
}
