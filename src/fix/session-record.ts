import type { Verdict } from "../judge/judgement.ts";
import type { Attempt, Candidate, FixerEvent } from "./fixer.ts";
import type { ShownIssue } from "./shapes.ts";

export const SESSION_RECORD_VERSION = 1;

export interface IssueRecord extends ShownIssue {
  outcome: Attempt["outcome"] | "skipped" | "flaky" | "environment" | "maintenance" | "needs-triage";
  /** Patches for a person to pick from. `file` is in the session's folder. */
  candidates: (Candidate & { file: string })[];
}

export interface SessionRecord {
  version: number;
  id: string;
  /** `running` in a stored record means that the session is under way, or was killed. */
  state: "running" | "ended" | "interrupted";
  /** Why the session ended before its issues did. */
  stoppedBy: { code: string; message: string } | null;
  startedAt: string;
  /** The run that the session started from, and the one of the tree that it left. */
  run: string;
  finalRun: string;
  verdict: Verdict;
  spentUsd: number;
  /** Set if any issue has it. */
  spendUnknown?: true;
  budgetUsd: number;
  issues: IssueRecord[];
  /** Set if workers took it. Then no working tree is written, and `branch` holds all its fixes. */
  queued?: { requestedBy: string; schedule: string | null; base: string | null; branch: string | null };
  /** Holds this record, the events, the patches and the files that were replaced. */
  folder: string;
}

export type SessionEvent = { issue: number } & (
  | FixerEvent
  | { type: "started"; fixer: string; title: string }
  | { type: "ended"; fixer: string; outcome: IssueRecord["outcome"]; reason: string }
);
