import type { CarriedTerms, JobSource } from "./payloads.ts";
import type { JobKind } from "./shapes.ts";

/** In the first format only a seal's tree, paths and pins came along. */
interface FirstSource extends Omit<JobSource, "terms"> {
  seal: { commit: string; paths: string[]; pins: string[] } | null;
}

export type StoredSource = JobSource | FirstSource;

/** Without a seal, a run was held against the person's HEAD, and any other job against its own tree. */
function impliedTerms({ seal, head, commit }: FirstSource, kind: JobKind): CarriedTerms | null {
  const unknown = { seal: null, hiddenEdits: [] };
  if (seal) return { ...unknown, ...seal, origin: "seal" };
  if (kind !== "run" || head === null || head === commit) return null;
  return { ...unknown, origin: "head", commit: head, paths: [], pins: [] };
}

/** A source lies in payloads, in a session's plan and in a run's checkpoint. Only the first of them has a version. */
export function upgradeSource(stored: StoredSource, kind: JobKind): JobSource {
  if ("terms" in stored) return stored;
  const { seal: _, ...source } = stored;
  return { ...source, terms: impliedTerms(stored, kind) };
}
