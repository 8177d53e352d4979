import type { Contract } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import type { Seal } from "../contract/seal.ts";
import type { FixTerms } from "../fix/lifecycle/plan.ts";
import { PAYLOAD_VERSION, storedPayload } from "../queue/payload.ts";
import type { NewJob } from "../store/jobs.ts";
import type { JobRow } from "../store/schema/jobs.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import type { JobKind } from "./shapes.ts";

/** The terms of a person's tree, as they were resolved when the job was asked for. No worker derives them again. */
export interface CarriedTerms {
  origin: Contract["origin"];
  /** A commit of the contract's tree, with all that was approved or thawed in it. */
  commit: string;
  paths: string[];
  pins: string[];
  seal: Seal | null;
  /** The breaches that only the person's disk shows. */
  hiddenEdits: Finding[];
}

/** The code that a job works on. */
export interface JobSource {
  /** What is judged. */
  commit: string;
  /** What a fix is committed on. It differs where `commit` adds a person's uncommitted work to it. */
  head: string | null;
  branch: string | null;
  /** `remote`: a branch as the remote has it. Only a fix on that is ever pushed. */
  origin: "remote" | "local" | "working-tree";
  /** Names that working tree. A source that an earlier release stored has none. */
  worktree?: string | null;
  /** The blob of the git objects that another clone may lack. */
  pack: string | null;
  /** Null where the commit is its own contract, as a branch is. */
  terms: CarriedTerms | null;
}

/** A branch is looked up when the job starts. Null names the default branch. */
export type WantedSource = JobSource | { branch: string | null };

/** All that it takes to make one commit on a source, the same in every clone. */
export interface BranchPatch {
  branch: string;
  /** A blob. */
  patch: string;
  message: string;
  date: string;
}

/** The result of a job that has put something on branches. */
export interface Delivered {
  source: JobSource;
  /** The name is that of stored results. So is `parcel` in a payload. */
  parcels: BranchPatch[];
}

export interface Notice {
  headline: string;
  details: string[];
  /** Branches to look at. Their pull requests are named too. */
  branches: string[];
  /** The page of the dashboard. */
  page: string;
}

/** What a schedule runs: one suite or all, with more arguments. */
export interface RunScope {
  suite?: string;
  args: string[];
}

export interface Payloads extends Record<JobKind, object> {
  run: RunScope & { source: WantedSource; autofix: boolean };
  fix: FixTerms & RunScope & { source: WantedSource };
  /** `plan` is a blob. */
  issue: { plan: string; number: number };
  close: { plan: string };
  /** `root` is the working tree whose server was asked. */
  apply: { root: string };
  propose: { source: WantedSource | null };
  verify: { source: WantedSource | null };
  publish: { source: JobSource; parcel: BranchPatch; title: string; body: string; labels: string[] };
  withdraw: { branch: string };
  notify: Notice;
}

export function newJob<K extends JobKind>(
  kind: K,
  payload: Payloads[K],
  fields: Omit<NewJob, "kind" | "payload">,
): NewJob {
  return { ...fields, kind, payload: storedPayload(payload) };
}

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

export function payloadOf<K extends JobKind>({ id, kind, payload }: JobRow): Payloads[K] {
  const parsed = JSON.parse(payload) as Payloads[K] & {
    version: number;
    source?: StoredSource | { branch: string | null } | null;
  };
  requireKnownVersion(`Job ${id}`, parsed.version, PAYLOAD_VERSION);
  const { source } = parsed;
  return source && "commit" in source ? { ...parsed, source: upgradeSource(source, kind as JobKind) } : parsed;
}

/** What a job noted on its way, or ended with. Null before that. */
export function resultOf<T>({ result }: JobRow): T | null {
  return result === null ? null : (JSON.parse(result) as T);
}
