import type { Edit, RuledEdit, TestMove } from "../contract/test-diff/edit.ts";

/** What `run --base` adds to a run's record. */
export interface BranchRecord {
  /** The commit of the merge base. */
  base: string;
  approval: "not-needed" | "needed" | "given" | "stale";
  /** Names all that needs an approval; null if nothing does. */
  digest: string | null;
  weakenings: RuledEdit[];
  insertions: Edit[];
  moves: TestMove[];
  /** Whose tests the run's results are of: the base's, on the branch's source, or the branch's. Older records lack it. */
  form?: "old" | "branch";
  /** The failures that the merge base has too. In a huge run, only the first. */
  failOnBase?: { suite: string; id: string }[];
}
