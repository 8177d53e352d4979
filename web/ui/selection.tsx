import { type ReactNode, useState } from "react";

export interface Selection {
  /** Of the items that are offered now, those that are ticked. */
  chosen: string[];
  box(id: string, name: string): ReactNode;
  /** Ticks all, or none. */
  boxForAll: ReactNode;
  clear(): void;
}

/** The `suggested` are ticked until the person changes a box. */
export function useSelection(offered: readonly string[], suggested: string[] = []): Selection {
  const [changed, setTicked] = useState<string[]>();
  const ticked = changed ?? suggested;
  const chosen = offered.filter((id) => ticked.includes(id));
  const boxOf = (label: string, isTicked: boolean, next: () => string[]): ReactNode => (
    <input type="checkbox" className="tick" aria-label={label} checked={isTicked} onChange={() => setTicked(next())} />
  );
  const hasAll = chosen.length === offered.length && chosen.length > 0;
  return {
    chosen,
    box: (id, name) =>
      boxOf(`Select ${name}`, chosen.includes(id), () =>
        chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id],
      ),
    boxForAll: boxOf("Select all", hasAll, () => (hasAll ? [] : [...offered])),
    clear: () => setTicked([]),
  };
}
