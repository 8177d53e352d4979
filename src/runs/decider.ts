import { Refusal } from "../base/refusal.ts";
import { currentPerson, openRepo, type Repo } from "../repo/repo.ts";
import { appendAudit, type Decision } from "../store/audit.ts";
import { inTransaction, openStore, type Store } from "../store/store.ts";
import type { Invocation } from "./invocation.ts";
import type { Records } from "./records.ts";
import { tellHooks } from "./tell-hooks.ts";

/** Where a person makes decisions whose effect and audit entry must be written together, or not at all. */
export interface Decider extends Records {
  actor: string;
  /** Writes the audit entry, as part of a transaction that is under way. */
  record(transaction: Store, decision: Omit<Decision, "actor">): Promise<void>;
  decide<T>(decision: Omit<Decision, "actor">, effect: (transaction: Store) => Promise<T>): Promise<T>;
}

export async function openDecider({ cwd, member }: Invocation): Promise<Decider> {
  const repo = await openRepo(cwd);
  const [store, actor] = await Promise.all([openStore(repo), member ?? currentPerson(repo)]);
  const record: Decider["record"] = async (transaction, decision) => {
    tellHooks(repo, decision);
    await appendAudit(transaction, { ...decision, actor });
  };
  const decide: Decider["decide"] = (decision, effect) =>
    inTransaction(store, async (transaction) => {
      await record(transaction, decision);
      return effect(transaction);
    });
  return { repo, store, actor, record, decide };
}

/** For a decision whose effect lies outside the database, and has happened. So the hooks hear of it first. */
export async function recordDecision(repo: Repo, decision: Omit<Decision, "actor">): Promise<void> {
  tellHooks(repo, decision);
  const [store, actor] = await Promise.all([openStore(repo), currentPerson(repo)]);
  await appendAudit(store, { ...decision, actor });
}

export function requireReason(reason: string | undefined, what: string, command: string): string {
  if (reason?.trim()) return reason.trim();
  throw new Refusal("REASON_MISSING", {
    problem: `${what} needs a reason, for the audit log.`,
    remedy: `Run: fairgreen ${command} --reason "why"`,
  });
}
