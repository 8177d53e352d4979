// The gate's tables list names in one string, separated by spaces, as in "-o --output".

export function isAmong(names: string, name: string): boolean {
  return names.split(" ").includes(name);
}

/** Each name of each key, with that key's value. */
export function byName<T>(...tables: Record<string, T>[]): Map<string, T> {
  const entries = tables.flatMap((table) => Object.entries(table));
  return new Map(entries.flatMap(([names, value]) => names.split(" ").map((name) => [name, value] as const)));
}
