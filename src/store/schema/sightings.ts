export const SIGHTINGS_SCHEMA: readonly string[] = [];

export type SightingsTables = Record<never, never>;
