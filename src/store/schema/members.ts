import type { Row } from "./row.ts";

export const MEMBERS_SCHEMA: readonly string[] = [
  `create table members (
      id text primary key, project_id text not null references projects,
      name text not null, name_key text not null, role text not null, created_at text not null,
      unique (project_id, name_key))`,
  `create table tokens (
      id text primary key, project_id text not null references projects,
      member_id text not null references members on delete cascade, label text not null, hash text not null,
      created_at text not null, last_used_at text,
      unique (project_id, hash))`,
];

/** Each may do all that those before it may. */
export const ROLES = ["viewer", "developer", "reviewer", "admin"] as const;

export type Role = (typeof ROLES)[number];

export interface MemberRow extends Row {
  name: string;
  /** In lower case, so that the audit log never holds two people whom only case tells apart. */
  name_key: string;
  role: Role;
  created_at: string;
}

export interface TokenRow extends Row {
  member_id: string;
  label: string;
  /** SHA-256. A token is 256 random bits, so a slow hash would add nothing. */
  hash: string;
  created_at: string;
  last_used_at: string | null;
}
