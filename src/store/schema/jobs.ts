export const JOBS_SCHEMA: readonly string[] = [];

export type JobsTables = Record<never, never>;
