export const TEAM_SCHEMA: readonly string[] = [];

export type TeamTables = Record<never, never>;
