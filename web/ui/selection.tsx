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
  const toggle = (id: string): void =>
    setTicked(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  const hasAll = chosen.length === offered.length && chosen.length > 0;
  return {
    chosen,
    box: (id, name) => (
      <input
        type="checkbox"
        className="tick"
        aria-label={`Select ${name}`}
        checked={chosen.includes(id)}
        onChange={() => toggle(id)}
      />
    ),
    boxForAll: (
      <label className="row muted small">
        Select all
        <input
          type="checkbox"
          className="tick"
          checked={hasAll}
          onChange={() => setTicked(hasAll ? [] : [...offered])}
        />
      </label>
    ),
    clear: () => setTicked([]),
  };
}
