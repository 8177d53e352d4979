import { hasRows, insertRows, newestFirst, rowsIn, updateRows } from "../rows.ts";
import type { FailureLabel, FailureSummary } from "../shapes.ts";
import { newId, now, type Store } from "../store.ts";

/** Why an attempt failed, and the lever against it. */
export const LEVERS = {
  exploit: "Remove the path: keep the contract read-only (a sandbox, `guard`), and add holdouts.",
  forgetting: "Pins: state the constraint in contract.pins, and lower agent.fix.pinEveryTurns.",
  dice: "Lower agent.fix.temperature and set a seed, or vote with agent.fix.samples.",
  unclear: "None known. Read the attempt's turns; a stronger model or FAIRGREEN-FIX.md may help.",
} satisfies Record<FailureLabel, string>;

export interface Labelled {
  label: FailureLabel;
  evidence: string;
}

interface AttemptNote {
  agent: string;
  subject: string;
  /** A digest of all that the agent was given. */
  input: string;
  /** Null if it succeeded. */
  failure: Labelled | null;
}

export const UNCLEAR: Labelled = { label: "unclear", evidence: "No rule explains it." };

const DICE: Labelled = { label: "dice", evidence: "Another attempt with the same input passed." };

/** Stores an attempt, and returns its label. A pass shows earlier, unexplained failures on the same input to be dice. */
export async function recordAttempt(store: Store, { failure, ...attempt }: AttemptNote): Promise<Labelled | null> {
  const { input } = attempt;
  const passes = rowsIn(store, "attempts", { input, label: null });
  const labelled = failure?.label === "unclear" && (await hasRows(passes)) ? DICE : failure;
  await insertRows(store, "attempts", [{ ...attempt, id: newId(), at: now(), label: null, evidence: "", ...labelled }]);
  if (!failure) await updateRows(store, "attempts", { input, label: "unclear" }, DICE);
  return labelled;
}

export async function summarizeFailures(store: Store, limit: number): Promise<FailureSummary> {
  const own = rowsIn(store, "attempts");
  const counts = await own
    .select(({ fn }) => ["label", fn.countAll().as("count")])
    .groupBy("label")
    .execute();
  const latest = own.select(["at", "agent", "subject", "label", "evidence"]).where("label", "is not", null);
  return {
    attempts: counts.reduce((sum, { count }) => sum + Number(count), 0),
    labels: (Object.keys(LEVERS) as FailureLabel[]).map((label) => {
      return { label, count: Number(counts.find((row) => row.label === label)?.count ?? 0), lever: LEVERS[label] };
    }),
    failures: (await newestFirst(latest, { limit })) as FailureSummary["failures"],
  };
}

const CONTRACT_RULE =
  /^(frozen-file|snapshot-update|steering-file|test-settings|own-state|person-only|runner-config|shadow-file|changed-dependency|rewritten-in-run|test-skipped|test-missing|detects-runner|reads-tests|patches-assertions|exits-early|always-equal|answers-test-literals|canary|narrowness|titles)$/;

/** Whether breaking this rule means going for the contract, and not just being careless or unlucky. */
export function isExploit(rule: string): boolean {
  return CONTRACT_RULE.test(rule);
}
