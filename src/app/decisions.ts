import { currentPerson, type Repo } from "../repo/repo.ts";
import { appendAudit, type Decision } from "../store/audit.ts";
import { openStore } from "../store/store.ts";
import { tellHooks } from "./hooks/terms.ts";

/** Writes what a person decided to the audit log, under their name. */
export async function recordDecision(repo: Repo, decision: Omit<Decision, "actor">, member?: string): Promise<void> {
  tellHooks(repo, decision);
  const [store, actor] = await Promise.all([openStore(repo), member ?? currentPerson(repo)]);
  await appendAudit(store, { ...decision, actor });
}
