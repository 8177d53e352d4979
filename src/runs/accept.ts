import { Refusal } from "../base/refusal.ts";
import { findAudit, takingBack } from "../store/audit.ts";
import type { AuditEntry } from "../store/shapes.ts";
import type { Store } from "../store/store.ts";
import { openDecider, requireReason } from "./decider.ts";
import { loadRun } from "./history.ts";
import type { Invocation } from "./invocation.ts";
import type { RunRecord } from "./run-record.ts";

const ACTION = "accept";

/** The audit log is the record: there is no acceptance without a name and a reason. */
export async function findAcceptance(store: Store, patchDigest: string): Promise<AuditEntry | null> {
  const accepted = await findAudit(store, ACTION, patchDigest);
  const takenBack = await findAudit(store, takingBack(ACTION), patchDigest);
  return accepted !== undefined && accepted.id > (takenBack?.id ?? "") ? accepted : null;
}

/** Clears a run's suspect findings, for exactly its change to the source. */
export async function acceptRun(from: Invocation, id: string, reason: string | undefined): Promise<RunRecord> {
  const decider = await openDecider(from);
  const { record } = await loadRun(decider.store, id);
  if (record.verdict === "breach") {
    throw new Refusal("BREACH_NOT_ACCEPTABLE", {
      problem: "A breach cannot be accepted: the contract was changed.",
      remedy: "Take the change back. If it is meant, use `fairgreen thaw PATH` or `fairgreen freeze`.",
    });
  }
  if (record.verdict !== "suspect" || record.patchDigest === null) {
    throw new Refusal("NOTHING_TO_ACCEPT", {
      problem: `That run is ${record.verdict}; only a suspect run can be accepted.`,
      remedy: "`fairgreen runs` lists each run with its verdict.",
    });
  }
  const why = requireReason(reason, "An acceptance", `accept ${id}`);
  await decider.record(decider.store, {
    action: ACTION,
    subject: record.patchDigest,
    reason: `${why} (run ${record.id})`,
  });
  return record;
}
