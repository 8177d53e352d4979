export const SIGHTINGS_SCHEMA: readonly string[] = [
  `create table sightings (
    project_id text not null, suite text not null, test_key text not null, content text not null,
    primary key (project_id, suite, test_key)
  )`,
];

export interface SightingsTables {
  /** What a test's locators matched when it last passed. `content` is versioned JSON, gzipped, in base64. */
  sightings: { project_id: string; suite: string; test_key: string; content: string };
}
