import type { ReactNode } from "react";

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
