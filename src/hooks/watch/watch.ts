import path from "node:path";
import { writeJson } from "../../base/files.ts";
import { hookFolder } from "../../repo/hook-folder.ts";
import type { Head, Repo } from "../../repo/repo.ts";
import type { Change } from "../../repo/trees.ts";
import { readCached } from "../quick/prepared.ts";
import type { Span } from "./activity.ts";
import type { DecidedTerms } from "./terms.ts";

const VERSION = 1;
const MAX_REMEMBERED = 1000;

/** A change to the contract that is still in the working tree. No later prompt makes it the person's. */
export interface Dispute {
  path: string;
  /** The content in dispute; null for a file that was removed. */
  blob: string | null;
  /**
   * `history`: the agent checked out or merged work that was there before it, or stashed the person's edit.
   * `script`: it changed while a program of the agent's ran, which is no proof of who did it.
   * `doubtful`: it changed during a test run or background work, by the person's hand or by the code under test.
   */
  by: "agent" | "script" | "history" | "doubtful" | "unclear";
  /** Whether a turn has ended with the person told of it. */
  told: boolean;
  /** Whether a stop has been refused once, for the agent to undo it. */
  challenged?: true;
  /** The person's seal that it arose under, if any. It waits while they are on another branch. */
  sealedAt: number | null;
}

/** What the hooks remember of a worktree. Agents that work in it at once share one contract. */
export interface Watch {
  version: number;
  sessions: string[];
  /** The terms as a person left them. `sealedAt` names the person's seal that the hooks go by, if any. */
  agreed: { terms: DecidedTerms; sealedAt: number | null; tree: string; lastMoveAt: number };
  /** The working tree at the last look. A frozen file is put back as it was then. */
  seenTree: string;
  /** The same for the guarded files that git ignores: their bytes in base64, or null if there was none. */
  seenIgnored: Record<string, string | null>;
  /** How things stood when the last turn began or ended. */
  left: { at: number; tree: string; head: Head };
  /** The commits that branches, tags and the stash named when the turn began. */
  tips: string[];
  /** Whether the judge had no objection to the agent's work so far. */
  settled: boolean;
  /** Whether a turn that may have changed something was cut off, and no stop has come since. */
  interrupted: boolean;
  disputes: Dispute[];
  /** The paths that were thawed since the last stop, and the tree that their weakenings are shown against. */
  thawed?: { tree: string; patterns: string[] };
  /** The review that the last stop showed in full, and the process that it was sent to. */
  shownReview?: { digest: string; clientPid: number };
  /** Commands of a person's that the agent ran, and that it has not yet had to own up to. */
  usurped: string[];
  /** What the agent is told after its next call. */
  news: string[];
  /** What the person is told at the next stop. */
  notices: string[];
  /** The calls of earlier turns. */
  spans: Span[];
  /** In this session: how long each suite took to judge, and whether the tests after an edit overran. */
  pace: { suiteMs: Record<string, number>; editsOverran: boolean };
}

const fileOf = (repo: Repo): string => path.join(hookFolder(repo), "watch.json");

export function readWatch(repo: Repo): Watch | null {
  const watch = readCached<Watch>(fileOf(repo));
  return watch?.version === VERSION && watch.agreed ? watch : null;
}

export function newWatch(agreed: Watch["agreed"], left: Watch["left"]): Watch {
  return {
    version: VERSION,
    agreed,
    left,
    tips: [],
    seenTree: left.tree,
    seenIgnored: {},
    settled: true,
    interrupted: false,
    sessions: [],
    disputes: [],
    usurped: [],
    news: [],
    notices: [],
    spans: [],
    pace: { suiteMs: {}, editsOverran: false },
  };
}

export function saveWatch(repo: Repo, watch: Watch): void {
  const recent = <T>(items: T[]): T[] => items.slice(-MAX_REMEMBERED);
  writeJson(fileOf(repo), { ...watch, sessions: recent(watch.sessions), spans: recent(watch.spans) });
}

export function disputeOver(watch: Watch, { path: file, after }: Change): Dispute | undefined {
  return watch.disputes.find((dispute) => dispute.path === file && dispute.blob === (after?.blob ?? null));
}

export function addDispute(watch: Watch, { path: file, after }: Change, by: Dispute["by"]): void {
  const added = { path: file, blob: after?.blob ?? null, by, told: false, sealedAt: watch.agreed.sealedAt };
  watch.disputes = [...watch.disputes.filter((old) => old.path !== file), added];
}
