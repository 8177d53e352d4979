import { personalToken } from "../base/personal-token.ts";
import { Refusal } from "../base/refusal.ts";
import { currentPerson, type Repo } from "../repo/repo.ts";
import type { Invocation } from "../runs/invocation.ts";
import { openRecords } from "../runs/records.ts";
import { type Caller, holderOf } from "../store/members.ts";
import { ROLES, type Role } from "../store/schema/members.ts";
import type { Store } from "../store/store.ts";
import { teamDatabaseUrl } from "../store/team-mode.ts";

export function isTeamMode(): boolean {
  return teamDatabaseUrl() !== null;
}

export function requireRole({ name, role }: Caller, needed: Role): void {
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
  throw new Refusal("ROLE_TOO_LOW", {
    problem: `This needs the role ${needed}, and ${name} has the role ${role}.`,
    remedy: "Ask an admin for that role.",
  });
}

export async function localUser(repo: Repo): Promise<Caller> {
  return { name: await currentPerson(repo), role: "admin", member: null };
}

/** Who is at the command line. A laptop needs no account; a team's database does. */
export async function commandLineCaller(repo: Repo, store: Store): Promise<Caller> {
  if (!isTeamMode()) return localUser(repo);
  const token = personalToken();
  const caller = token && (await holderOf(store, token));
  if (caller) return caller;
  throw new Refusal(token ? "TOKEN_INVALID" : "TOKEN_MISSING", {
    problem: token
      ? "FAIRGREEN_TOKEN is not a token of this project, or it was revoked."
      : "In team mode this needs your personal token.",
    remedy: "Set FAIRGREEN_TOKEN to a token that an admin made with `fairgreen members add NAME --role ROLE`.",
  });
}

/** For the commands that decide. In team mode the invocation comes back with the member whose token was shown. */
export async function asReviewer(from: Invocation): Promise<Invocation> {
  if (!isTeamMode()) return from;
  const { repo, store } = await openRecords(from.cwd);
  const caller = await commandLineCaller(repo, store);
  requireRole(caller, "reviewer");
  return { ...from, member: caller.name };
}
