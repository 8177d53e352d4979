import { Refusal } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";
import type { Finding } from "../contract/findings.ts";
import { isManifest } from "../contract/manifests.ts";
import type { Edit } from "../contract/test-diff/edit.ts";
import { gapsBetween } from "../contract/test-diff/lines.ts";
import { hasRun, testsOf } from "../judge/test-inventory.ts";
import type { TextChange } from "../repo/trees.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { BranchRecord } from "../runs/branch-record.ts";
import { splitLines } from "../syntax/changed-lines.ts";
import type { BranchChanges } from "./changes.ts";

const CONTEXT_LINES = 2;

/** Long enough that nobody finds two changes with one digest, and short enough for a label of 50 characters. */
export const DIGEST = /^[0-9a-f]{36}$/;

export const LABEL_PREFIX = "fairgreen:";

export function requireDigests(allowed: readonly string[]): void {
  const wrong = allowed.find((digest) => !DIGEST.test(digest));
  if (wrong === undefined) return;
  throw new Refusal("DIGEST_INVALID", {
    problem: `"${wrong}" is not a digest.`,
    remedy:
      "Run without --allow-contract, read the changes that it lists, and copy the whole digest from its last lines.",
  });
}

const essenceOf = ({ path, kind, subject, before, after }: Edit): string =>
  JSON.stringify([path, kind, subject, before, after]);

const hash = (parts: string[]): string => sha256(JSON.stringify(parts.toSorted()));

/** A change, with each place known by the old lines around it and not by its number, so that a rebase keeps it. */
function hunksOf({ path, before, after }: TextChange): string {
  const [old, now] = [splitLines(before ?? ""), splitLines(after ?? "")];
  const seen = new Map<string, number>();
  const places = [...old, ""].map((_, at) => {
    const around = sha256(old.slice(Math.max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES).join("\n"));
    seen.set(around, (seen.get(around) ?? 0) + 1);
    return `${around} ${seen.get(around)}`;
  });
  const hunks = gapsBetween(old, now).map(({ oldStart, oldEnd, newStart, newEnd }) => [
    places[oldStart],
    old.slice(oldStart, oldEnd),
    now.slice(newStart, newEnd),
  ]);
  return JSON.stringify([path, before === null, after === null, hunks]);
}

/**
 * Once the old form no longer counts, any new test code can hide what it would have shown. So all is covered, but
 * for those lines of a manifest that are not listed, such as its version.
 */
function listedParts({ weakenings, testSide }: BranchChanges): string[] {
  if (weakenings.length === 0) return [];
  const byKeys = new Set(
    weakenings.filter(({ rule, path }) => rule === "runner-config" && isManifest(path)).map(({ path }) => path),
  );
  return [...weakenings.map(essenceOf), ...testSide.filter(({ path }) => !byKeys.has(path)).map(hunksOf)];
}

/** How every digest of these changes begins. It is known before anything has run. */
export function digestStart(changes: BranchChanges): string {
  return hash(listedParts(changes)).slice(0, 8);
}

/** A person can vouch for a change. A run that tampered with its files or its dependencies has to be put right. */
export function isApprovable({ level, rule }: Finding): boolean {
  return level === "suspect" || ["test-skipped", "test-missing", "old-form-fails"].includes(rule);
}

/** The branch's changes to the source, and the runs of its own tests. */
interface Observed {
  source: TextChange[];
  runs: SuiteRun[];
}

/** A finding is approved together with the code that caused it: its own file, or else all of that side. */
function partsOfFinding(
  { rule, level, path, message }: Finding,
  testSide: TextChange[],
  { source, runs }: Observed,
): string[] {
  if (level === "breach" && rule !== "old-form-fails") {
    // A message names only the first few tests that are gone.
    const stillRun = testsOf(runs).filter((test) => test.file === path && hasRun(test));
    return [JSON.stringify([rule, path, message, stillRun.length])];
  }
  const own = source.filter((change) => change.path === path);
  const causes = level === "breach" ? testSide : own.length > 0 ? own : source;
  return [rule, ...causes.map(hunksOf)];
}

export function digestOfBranch(changes: BranchChanges, findings: Finding[], seen: Observed): string | null {
  const distinct = new Map(
    findings.map((finding) => [finding.level === "suspect" ? `${finding.rule} ${finding.path}` : finding, finding]),
  );
  const observed = new Set(
    [...distinct.values()].flatMap((finding) => partsOfFinding(finding, changes.testSide, seen)),
  );
  const parts = [...listedParts(changes), ...observed];
  return parts.length > 0 ? digestStart(changes) + hash(parts).slice(0, 28) : null;
}

export function approvalOf(digest: string | null, allowed: readonly string[]): BranchRecord["approval"] {
  if (digest === null) return "not-needed";
  if (allowed.includes(digest)) return "given";
  return allowed.length > 0 ? "stale" : "needed";
}

const OLD_FORM_FAILS: Finding = { rule: "old-form-fails", level: "breach", path: null, message: "" };

/**
 * The digest that the gate will ask for on a branch with a heal, worked out without a run: the heal's tests are known
 * to fail in their old form. If the gate finds anything more, its digest differs, and it asks a person about that.
 */
export function expectedDigest(changes: BranchChanges): string | null {
  const onlyInserts = changes.weakenings.length === 0 && changes.insertions.length > 0;
  return digestOfBranch(changes, onlyInserts ? [OLD_FORM_FAILS] : [], { source: [], runs: [] });
}
