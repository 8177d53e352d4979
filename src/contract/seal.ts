import fs from "node:fs";
import path from "node:path";
import { lstat, readBytes, readJson } from "../base/files.ts";
import { digestOf, sha256 } from "../base/text.ts";
import { hookFolder, OPEN_TURN, TURN_SILENCE_MS, turnsFolder } from "../repo/hook-folder.ts";
import { removeLasting, writeLasting } from "../repo/lasting-state.ts";
import { exclusively } from "../repo/locks.ts";
import { ownRef } from "../repo/own-refs.ts";
import type { Head, Repo } from "../repo/repo.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { branchAtWork, hasBranch, kinship, type SealOrigin } from "./seal-lineage.ts";
import type { SealedVariables } from "./sealed-variables.ts";

export const SEAL_VERSION = 1;

export interface Seal extends SealOrigin {
  version: number;
  tree: string;
  /** Frozen for this task, on top of the config. */
  paths: string[];
  pins: string[];
  /** Hashes of the frozen files as they were on disk, which no filter of git's can disguise. */
  raw: Record<string, string>;
  /** The ignored files and folders that were there. */
  ignored: string[];
  variables?: SealedVariables;
  /** The hook settings that already switched hooks off. */
  hooksOff?: string[];
  /** The tree at the person's `freeze`, once their later edits have moved the seal. Its failures are the targets. */
  targetsTree?: string;
  /** Made by the hooks, where no person's seal applied. It holds only while an agent is at work. */
  byHooks?: true;
}

export const sealsFolder = (repo: Repo): string => path.join(repo.worktreeStateDir, "seals");
const sessionFile = (repo: Repo): string => path.join(repo.worktreeStateDir, "session-seal.json");
const sealName = ({ branch, byHooks }: Seal): string => (byHooks ? "session" : digestOf(branch));
const sealFile = (repo: Repo, seal: Seal): string =>
  seal.byHooks ? sessionFile(repo) : path.join(sealsFolder(repo), `${sealName(seal)}.json`);
export const sealRefOf = (repo: Repo, name: string): string => ownRef(`seals/${repo.worktreeId}/${name}`);
const sealRef = (repo: Repo, seal: Seal): string => sealRefOf(repo, sealName(seal));

/** Line endings are left out, since a checkout may change them. Null where there is no plain file. */
export function rawHash({ root }: Repo, file: string): string | null {
  const absolute = path.join(root, file);
  const bytes = lstat(absolute)?.isFile() ? readBytes(absolute) : null;
  if (!bytes) return null;
  return sha256(bytes.includes(0) ? bytes : Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}

export function rawHashes(repo: Repo, files: Iterable<string>): Record<string, string> {
  return Object.fromEntries([...files].map((file) => [file, rawHash(repo, file)]).filter(([, hash]) => hash));
}

/** The seals that a person made, newest first. */
export function readSeals(repo: Repo): Seal[] {
  const folder = sealsFolder(repo);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  const seals = names.flatMap((name) => readJson<Seal>(path.join(folder, name)) ?? []);
  for (const { version } of seals) requireKnownVersion("A seal", version, SEAL_VERSION);
  return seals.sort((a, b) => b.sealedAt - a.sealedAt);
}

/** This branch's own seal, or the newest one of a branch that it was made from. */
export async function findSeal(repo: Repo, head: Head): Promise<Seal | null> {
  const seals = readSeals(repo);
  const named = seals.find(({ branch }) => branch !== null && branch === branchAtWork(repo, head));
  if (named) return named;
  const kin = await Promise.all(seals.map((seal) => kinship(repo, seal, head)));
  return seals[kin.indexOf("own")] ?? seals[kin.indexOf("inherited")] ?? null;
}

/** The seals whose own branch is gone. */
export async function orphanedSeals(repo: Repo): Promise<Seal[]> {
  const listing = await repo.git.text(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
  const branches = listing.split("\n").filter(Boolean);
  const orphans: Seal[] = [];
  for (const seal of readSeals(repo)) if (!(await hasBranch(repo, seal, branches))) orphans.push(seal);
  return orphans;
}

export function readSessionSeal(repo: Repo): Seal | null {
  const seal = readJson<Seal>(sessionFile(repo));
  return seal?.version === SEAL_VERSION ? seal : null;
}

function isAgentAtWork(repo: Repo): boolean {
  const folder = turnsFolder(hookFolder(repo));
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const lastEventAt = (name: string): number => lstat(path.join(folder, name))?.mtimeMs ?? 0;
  return names.some((name) => name.endsWith(OPEN_TURN) && Date.now() - lastEventAt(name) < TURN_SILENCE_MS);
}

/** A person's seal; else, during the turn of an agent under hooks, the one that the hooks made. */
export async function sealInForce(repo: Repo, head: Head): Promise<Seal | null> {
  return (await findSeal(repo, head)) ?? (isAgentAtWork(repo) ? readSessionSeal(repo) : null);
}

/** The ref and the file have to name one tree, even after two commands at once. */
function changeSeal(repo: Repo, seal: Seal, job: () => Promise<void>): Promise<void> {
  return exclusively(path.join(repo.stateDir, "sealing"), () => {
    // Nobody else writes this ref, so git's lock on it was left by a kill.
    if (!repo.isReadOnly) fs.rmSync(path.join(repo.commonDir, `${sealRef(repo, seal)}.lock`), { force: true });
    return job();
  });
}

async function writeSeal(repo: Repo, seal: Seal): Promise<void> {
  // The ref keeps git from collecting the tree.
  if (!repo.isReadOnly) await repo.git.bytes(["update-ref", sealRef(repo, seal), seal.tree]);
  await writeLasting(repo, sealFile(repo, seal), seal);
}

export function saveSeal(repo: Repo, seal: Seal): Promise<void> {
  return changeSeal(repo, seal, () => writeSeal(repo, seal));
}

/** Saves a seal that was read and then amended, unless a `freeze` or an `unfreeze` has come in between. */
export function updateSeal(repo: Repo, seal: Seal): Promise<void> {
  return changeSeal(repo, seal, async () => {
    if (readJson<Seal>(sealFile(repo, seal))?.sealedAt === seal.sealedAt) await writeSeal(repo, seal);
  });
}

export async function dropSeal(repo: Repo, seal: Seal): Promise<void> {
  await changeSeal(repo, seal, async () => {
    await removeLasting(repo, sealFile(repo, seal));
    await repo.git.bytes(["update-ref", "-d", sealRef(repo, seal)]);
  });
}
