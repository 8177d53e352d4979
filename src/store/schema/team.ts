/** A laptop keeps only the small files of its runs here, and its other blobs in a folder. */
export const TEAM_SCHEMA: readonly string[] = [
  `create table blobs (
      project_id text not null references projects, hash text not null, size bigint, put_at text not null,
      primary key (project_id, hash))`,
  `create table blob_parts (
      project_id text not null, hash text not null, start_at bigint not null, bytes bytea not null,
      primary key (project_id, hash, start_at),
      foreign key (project_id, hash) references blobs on delete cascade)`,
];

export interface BlobRow {
  project_id: string;
  hash: string;
  /** Null only inside the transaction that writes it. */
  size: number | null;
  /** The last time that these bytes were stored, for any purpose. */
  put_at: string;
}
