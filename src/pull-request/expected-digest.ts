import type { Finding } from "../contract/findings.ts";
import { digestOfBranch } from "./approval.ts";
import type { BranchChanges } from "./changes.ts";

const OLD_FORM_FAILS: Finding = { rule: "old-form-fails", level: "breach", path: null, message: "" };

/**
 * The digest that the gate will ask for on a branch with a heal, worked out without a run: the heal's tests are known
 * to fail in their old form. If the gate finds anything more, its digest differs, and it asks a person about that.
 */
export function expectedDigest(changes: BranchChanges): string | null {
  const onlyInserts = changes.weakenings.length === 0 && changes.insertions.length > 0;
  return digestOfBranch(changes, onlyInserts ? [OLD_FORM_FAILS] : [], { source: [], runs: [] });
}
