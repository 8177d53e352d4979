import fs from "node:fs";
import path from "node:path";
import { writeAtomically, writeJson } from "../base/files.ts";
import { exclusively } from "./locks.ts";
import { ownRef, ownRefsBelow } from "./own-refs.ts";
import type { Repo } from "./repo.ts";

/*
 * Without its seals and its open review, a worktree would be judged by less than was agreed. So each such file has a
 * copy in git, under a ref that is named after it, which outlasts the state folder.
 */
export const lastingRefsOf = (worktreeId: string): string => `state/${worktreeId}`;

const refOf = (repo: Repo, file: string): string =>
  ownRef(`${lastingRefsOf(repo.worktreeId)}/${path.relative(repo.worktreeStateDir, file)}`);

const alone = <T>(repo: Repo, job: () => Promise<T>): Promise<T> =>
  exclusively(path.join(repo.stateDir, "copying"), job);

/** Null removes the copy. */
async function setCopy(repo: Repo, file: string, text: Buffer | null): Promise<void> {
  if (repo.isReadOnly) return;
  const ref = refOf(repo, file);
  // Nobody else writes this ref, so git's lock on it was left by a kill.
  fs.rmSync(path.join(repo.commonDir, `${ref}.lock`), { force: true });
  const blob = text && (await repo.git.text(["hash-object", "-w", "--stdin"], { input: text }));
  await repo.git.bytes(["update-ref", ...(blob ? [ref, blob] : ["-d", ref])]);
}

/** `file` lies in the worktree's own state folder. */
export function writeLasting(repo: Repo, file: string, value: unknown): Promise<void> {
  return alone(repo, () => {
    writeJson(file, value);
    return setCopy(repo, file, Buffer.from(`${JSON.stringify(value)}\n`));
  });
}

export function removeLasting(repo: Repo, file: string): Promise<void> {
  return alone(repo, async () => {
    await setCopy(repo, file, null);
    fs.rmSync(file, { force: true });
  });
}

async function lostFiles(repo: Repo): Promise<{ file: string; blob: string }[]> {
  const parent = lastingRefsOf(repo.worktreeId);
  return [...(await ownRefsBelow(repo, [parent]))]
    .map(([name, blob]) => ({ blob, file: path.join(repo.worktreeStateDir, name.slice(parent.length)) }))
    .filter(({ file }) => !fs.existsSync(file));
}

/** Brings back each file that went without `removeLasting`. */
export async function restoreLasting(repo: Repo): Promise<void> {
  if ((await lostFiles(repo)).length === 0) return;
  await alone(repo, async () => {
    for (const { file, blob } of await lostFiles(repo))
      writeAtomically(file, await repo.git.bytes(["cat-file", "blob", blob]));
  });
}
