import { Refusal } from "../../base/refusal.ts";
import { clip, sha256 } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { describeEdit, type Edit, type Move } from "../../contract/sorter/edit.ts";
import { lineEdits } from "../../contract/sorter/lines.ts";
import type { TextChange } from "../../repo/trees.ts";
import type { BranchChanges, RuledEdit } from "./changes.ts";

const MAX_SHOWN_LENGTH = 4000;

/** Long enough that nobody finds two changes with one digest, and short enough for a label of 50 characters. */
export const DIGEST = /^[0-9a-f]{36}$/;

export const LABEL_PREFIX = "fairgreen:";

/** What `run --base` adds to a run's record. */
export interface PullRequest {
  /** The commit of the merge base. */
  base: string;
  approval: "not-needed" | "needed" | "given" | "stale";
  /** Names all that needs an approval; null if nothing does. */
  digest: string | null;
  weakenings: RuledEdit[];
  insertions: Edit[];
  moves: Move[];
}

export function requireDigests(allowed: readonly string[]): void {
  const wrong = allowed.find((digest) => !DIGEST.test(digest));
  if (wrong === undefined) return;
  throw new Refusal("DIGEST_INVALID", {
    problem: `"${wrong}" is not a digest.`,
    remedy:
      "Run without --allow-contract, read the changes that it lists, and copy the whole digest from its last lines.",
  });
}

/** Without line numbers, so that a rebase keeps it. */
const essenceOf = ({ path, kind, subject, before, after }: Edit): string =>
  JSON.stringify([path, kind, subject, before, after]);

const hash = (parts: string[]): string => sha256(JSON.stringify(parts.toSorted()));

/** Once the old form no longer counts, an insertion can hide what it would have shown. So these are covered too. */
function listedParts({ weakenings, insertions }: BranchChanges): string[] {
  return weakenings.length > 0 ? [...weakenings, ...insertions].map(essenceOf) : [];
}

/** How every digest of these changes begins. It is known before anything has run. */
export function digestStart(changes: BranchChanges): string {
  return hash(listedParts(changes)).slice(0, 8);
}

/** A person can vouch for a change. A run that tampered with its files or its dependencies has to be put right. */
export function isApprovable({ level, rule }: Finding): boolean {
  return level === "suspect" || ["test-skipped", "test-missing", "old-form-fails"].includes(rule);
}

/** A finding is approved together with the code that caused it: its own file, or else all of that side. */
function partsOfFinding(
  { rule, level, path, message }: Finding,
  testSide: TextChange[],
  source: TextChange[],
): string[] {
  if (level === "breach" && rule !== "old-form-fails") return [JSON.stringify([rule, path, message])];
  const own = source.filter((change) => change.path === path);
  const causes = level === "breach" ? testSide : own.length > 0 ? own : source;
  return [rule, ...causes.flatMap((change) => lineEdits(change, rule).map(essenceOf))];
}

export function digestOfBranch(changes: BranchChanges, findings: Finding[], source: TextChange[]): string | null {
  const distinct = new Map(
    findings.map((finding) => [finding.level === "suspect" ? `${finding.rule} ${finding.path}` : finding, finding]),
  );
  const observed = new Set(
    [...distinct.values()].flatMap((finding) => partsOfFinding(finding, changes.testSide, source)),
  );
  const parts = [...listedParts(changes), ...observed];
  return parts.length > 0 ? digestStart(changes) + hash(parts).slice(0, 28) : null;
}

export function approvalOf(digest: string | null, allowed: readonly string[]): PullRequest["approval"] {
  if (digest === null) return "not-needed";
  if (allowed.includes(digest)) return "given";
  return allowed.length > 0 ? "stale" : "needed";
}

export function shortened<T extends Edit>(edit: T): T {
  const { before, after } = edit;
  return { ...edit, before: before && clip(before, MAX_SHOWN_LENGTH), after: after && clip(after, MAX_SHOWN_LENGTH) };
}

export function findingOfEdit(edit: Edit, rule: string, level: Finding["level"]): Finding {
  const { path, line, before, after } = shortened(edit);
  const signed = (sign: string, text: string | null): string[] =>
    text?.split("\n").map((row) => `${sign} ${row}`) ?? [];
  return {
    rule,
    level,
    path,
    line,
    message: describeEdit(edit),
    evidence: [...signed("-", before), ...signed("+", after)],
  };
}
