export const MEMBERS_SCHEMA: readonly string[] = [];

export type MembersTables = Record<never, never>;
