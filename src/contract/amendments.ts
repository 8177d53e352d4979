import fs from "node:fs";
import path from "node:path";
import { lstat, readJson, writeJson } from "../base/files.ts";
import { pathMatcher } from "../base/globs.ts";
import { type Repo, readHead } from "../repo/repo.ts";
import type { Change } from "../repo/trees.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { findSeal } from "./seal.ts";

const VERSION = 1;

/** One file may go from exactly these bytes to exactly those. Null is no file. */
interface Approval {
  path: string;
  from: string | null;
  to: string | null;
}

interface Thaw {
  pattern: string;
  until: number;
}

interface Amendments {
  version: number;
  approvals: Approval[];
  thaws: Thaw[];
  /** For each file, the last change that an agent asked for and a person approved. */
  requested?: Change[];
}

export const amendmentsFile = (repo: Repo): string => path.join(repo.worktreeStateDir, "amendments.json");

function read(repo: Repo): Amendments {
  const stored = readJson<Amendments>(amendmentsFile(repo)) ?? { version: VERSION, approvals: [], thaws: [] };
  requireKnownVersion("The list of amendments", stored.version, VERSION);
  return stored;
}

export function asApproval({ path, before, after }: Change): Approval {
  return { path, from: before?.blob ?? null, to: after?.blob ?? null };
}

function withApprovals(stored: Amendments, added: Approval[]): Amendments {
  const replaced = new Set(added.map(({ path }) => path));
  const kept = stored.approvals.filter(({ path }) => !replaced.has(path));
  return { ...stored, approvals: [...kept, ...added] };
}

/** The file as the contract's own tree holds it, before any amendment. */
async function contractBlob(repo: Repo, file: string): Promise<string | null> {
  const head = await readHead(repo);
  const tree = (await findSeal(repo, head))?.tree ?? head.tree;
  return (tree && (await repo.git.text(["rev-parse", "--verify", "-q", `${tree}:${file}`], { allow: [1] }))) || null;
}

function saveApprovals(repo: Repo, approvals: Approval[]): void {
  const distinct = new Map(
    approvals.map(({ path, from, to }) => [JSON.stringify([path, from, to]), { path, from, to }]),
  );
  writeJson(amendmentsFile(repo), { ...read(repo), approvals: [...distinct.values()] });
}

/**
 * Lets the contract follow a heal, and earlier approvals that led to its old bytes. An edit that nobody approved is
 * not taken in with it: there the heal starts from bytes that the contract never had.
 */
export function amendExactly(repo: Repo, changes: readonly Approval[]): void {
  const { approvals } = read(repo);
  const chained = changes.flatMap(({ path, from, to }) =>
    approvals.filter((earlier) => earlier.path === path && earlier.to === from).map((earlier) => ({ ...earlier, to })),
  );
  saveApprovals(repo, [...approvals, ...changes, ...chained]);
}

/**
 * Withdraws a heal's approval. Where a seal or a commit has taken in the heal, or one of the `later` versions that
 * the revert overwrites, the way back from there is approved instead.
 */
export async function takeBackExactly(
  repo: Repo,
  changes: readonly Approval[],
  later: readonly (string | null)[],
): Promise<void> {
  const back: Approval[] = [];
  for (const { path, from, to } of changes) {
    const held = await contractBlob(repo, path);
    if (held === to || later.includes(held)) back.push({ path, from: held, to: from });
  }
  const isWithdrawn = ({ path, to }: Approval): boolean =>
    changes.some((change) => change.path === path && change.to === to);
  saveApprovals(repo, [...read(repo).approvals.filter((approval) => !isWithdrawn(approval)), ...back]);
}

/** Makes these files, exactly as they are now, part of whichever contract applies. For what a person had us write. */
export async function approveFiles(repo: Repo, files: readonly string[]): Promise<void> {
  const approvals: Approval[] = [];
  for (const file of files) {
    const from = await contractBlob(repo, file);
    const to = lstat(path.join(repo.root, file)) && (await repo.git.text(["hash-object", "--", file]));
    approvals.push({ path: file, from, to: to || null });
  }
  writeJson(amendmentsFile(repo), withApprovals(read(repo), approvals));
}

export const approvedRequests = (repo: Repo): Change[] => read(repo).requested ?? [];

export function noteApprovedRequests(repo: Repo, changes: readonly Change[]): void {
  const latest = new Map([...approvedRequests(repo), ...changes].map((change) => [change.path, change]));
  writeJson(amendmentsFile(repo), { ...read(repo), requested: [...latest.values()] });
}

export function addThaw(repo: Repo, thaw: Thaw): void {
  const stored = read(repo);
  const others = stored.thaws.filter(({ pattern }) => pattern !== thaw.pattern);
  writeJson(amendmentsFile(repo), { ...stored, thaws: [...others, thaw] });
}

export function openThaws(repo: Repo): Thaw[] {
  return read(repo).thaws.filter(({ until }) => until > Date.now());
}

/** A new seal holds everything that was amended, and closes what was open. */
export function clearAmendments(repo: Repo): void {
  fs.rmSync(amendmentsFile(repo), { force: true });
}

/** The changes that a person approved, or that were made while their path was thawed. */
export function approvedChanges(repo: Repo, changes: readonly Change[]): Change[] {
  const stored = read(repo);

  const thawed = stored.thaws.flatMap(({ pattern, until }) => {
    const isOpen = pathMatcher([pattern]);
    // A change that no command saw while the path was open still carries its date.
    const changedAt = (file: string): number => lstat(path.join(repo.root, file))?.ctimeMs ?? Date.now();
    return changes.filter((change) => isOpen(change.path) && changedAt(change.path) <= until);
  });
  const updated = { ...withApprovals(stored, thawed.map(asApproval)), thaws: openThaws(repo) };
  if (JSON.stringify(updated) !== JSON.stringify(stored)) writeJson(amendmentsFile(repo), updated);
  const approved = new Set(updated.approvals.map((approval) => JSON.stringify(approval)));
  return changes.filter((change) => approved.has(JSON.stringify(asApproval(change))));
}
