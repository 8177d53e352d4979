import type { Invocation } from "../runs/invocation.ts";
import { openRecords } from "../runs/records.ts";
import { anyAdminHasToken } from "../store/members.ts";
import { commandLineCaller, isTeamMode, localUser } from "./access.ts";
import type { Office } from "./members.ts";

/** Until an admin of the team has a token, whoever holds the database's URL may make one. */
export async function commandLineOffice({ cwd }: Invocation): Promise<Office> {
  const { repo, store } = await openRecords(cwd);
  const isFounder = isTeamMode() && !(await anyAdminHasToken(store));
  return { store, isFounder, caller: await (isFounder ? localUser(repo) : commandLineCaller(repo, store)) };
}
