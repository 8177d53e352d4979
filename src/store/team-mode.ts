import { Refusal } from "../base/refusal.ts";

export const DATABASE_URL = "FAIRGREEN_DATABASE_URL";

/** Our tables keep to this schema, so that the database can hold other things. */
export const SCHEMA = "fairgreen";

/** For a command that works in scratch repositories, whose records must never reach a team's database. */
export function leaveTeamMode(): void {
  delete process.env[DATABASE_URL];
}

/** Null on a laptop. The value is never shown, since it may hold a password. */
export function teamDatabaseUrl(): string | null {
  const url = process.env[DATABASE_URL]?.trim();
  if (!url) return null;
  if (/^postgres(ql)?:\/\//i.test(url)) return url;
  throw new Refusal("DATABASE_URL_INVALID", {
    problem: `${DATABASE_URL} is no PostgreSQL URL.`,
    remedy: "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE, or unset it to keep records in this clone.",
  });
}
