export const HEAL_SCHEMA: readonly string[] = [];

export type HealTables = Record<never, never>;
