/** Times are ISO 8601 in UTC, paths are from the repository's root, and money is whole micro-dollars. */
export interface Row {
  id: string;
  project_id: string;
}
