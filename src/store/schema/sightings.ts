export const SIGHTINGS_SCHEMA: readonly string[] = [
  `create table sightings (
    project_id text not null, suite text not null, test_key text not null, content text not null,
    primary key (project_id, suite, test_key)
  )`,
];
