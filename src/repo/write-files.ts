import path from "node:path";
import { lstat } from "../base/files.ts";
import { listSome } from "../base/lists.ts";
import { notices } from "../base/notices.ts";
import { messageOf, Refusal } from "../base/refusal.ts";
import { exclusively } from "./locks.ts";
import type { Repo } from "./repo.ts";
import { type FileWrite, journalFolder, WriteJournal } from "./write-journal.ts";

export type { FileWrite } from "./write-journal.ts";

/** `savedIn` holds what the files held before, by their paths. */
export type WriteOutcome = { applied: true; savedIn: string } | { applied: false; conflicts: string[] };

export const CUT_OFF = "An earlier command was cut off while it changed";

/**
 * The only code that changes the person's own files: all of them, or none if one is edited meanwhile. Call it inside
 * `asOnlyWriter`. It does not wait, so Ctrl-C cannot come between two files; after a kill, the next command ends the job.
 */
export function writeFiles(repo: Repo, writes: readonly FileWrite[]): WriteOutcome {
  const journal = WriteJournal.begin(repo, writes);
  let isWhole = false;
  try {
    const conflict = journal.finish();
    if (conflict !== null) return { applied: false, conflicts: [conflict] };
    isWhole = true;
    return { applied: true, savedIn: journal.close({ keepsOld: true }) };
  } finally {
    if (!isWhole) {
      journal.undo();
      journal.close({ keepsOld: false });
    }
  }
}

function tryToFinish(journal: WriteJournal): boolean {
  try {
    return journal.finish() === null;
  } catch {
    // A file that cannot be written may yet leave the others free to go back.
    return false;
  }
}

/** Finishes the change if the person has done nothing against it, and otherwise undoes it. Returns what to tell them. */
function settle(journal: WriteJournal): string {
  const opening = `${CUT_OFF} ${listSome(journal.paths)}.`;
  const reached = journal.pathsThatAre("done", "built-on").length;
  const wasWhole = journal.wasWhole();
  const isWanted = reached > 0 && journal.pathsThatAre("at-odds").length === 0 && !journal.hasMovedOn();
  if (wasWhole || (isWanted && tryToFinish(journal))) {
    const kept = journal.close({ keepsOld: true });
    return `${opening} That change is now finished.${lstat(kept) ? ` The old files are kept in ${kept}.` : ""}`;
  }
  const keptNew = journal.keepNewFiles();
  journal.undo();
  const left = journal.pathsThatAre("done", "built-on");
  const keptOld = journal.close({ keepsOld: left.length > 0 });
  return [
    `${opening} That change is now undone.`,
    lstat(keptNew) && `What it had written is kept in ${keptNew}.`,
    left.length > 0 &&
      `${listSome(left)} was edited since, and is left as it is. The old files are kept in ${keptOld}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function settleLeftJournal(repo: Repo): void {
  const journal = lstat(journalFolder(repo)) && WriteJournal.left(repo);
  if (!journal) return;
  try {
    notices.emit("notice", settle(journal));
  } catch (error) {
    throw new Refusal("WRITE_UNFINISHED", {
      problem: `${CUT_OFF} ${listSome(journal.paths)}, and that can be neither finished nor undone: ${messageOf(error)}`,
      remedy: `Mend that, and try again. To leave the files as they are, move ${journalFolder(repo)} away: it holds the old ones.`,
    });
  }
}

/** Runs a job while nothing else of ours writes the user's files, and none of our changes to them is half done. */
export function asOnlyWriter<T>(repo: Repo, job: () => Promise<T>): Promise<T> {
  return exclusively(path.join(repo.stateDir, "delivering"), () => {
    settleLeftJournal(repo);
    return job();
  });
}

/** For a change that a person asked for by name, and that needs no check of its own. */
export async function writeAsAsked(repo: Repo, writes: readonly FileWrite[]): Promise<void> {
  const written = await asOnlyWriter(repo, async () => writeFiles(repo, writes));
  if (written.applied) return;
  throw new Refusal("FILE_CHANGED", {
    problem: `${listSome(written.conflicts)} changed while it was about to be written. Nothing was written.`,
    remedy: "Look at it, then try again.",
  });
}
