import fs from "node:fs";
import { attempt } from "../../base/attempt.ts";
import { lstat } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { removeFolder } from "../../repo/sweep.ts";
import type { RoomSite } from "../layout.ts";
import { type Loan, loansOf } from "../loans.ts";
import { placeInCopy } from "../paths.ts";
import { copyOnShelf, MAX_COPIED_UNDER_SANDBOX, refreshCopy } from "../private-copy.ts";
import { type Move, relocationOf } from "./relocation.ts";

export interface Lending {
  moves: Move[];
  /** Originals that were too large to copy, and are linked instead. */
  linked: string[];
  /** Puts the private copies back on their shelves, for the next room. */
  takeBack(): void;
}

function tooLarge({ file, path }: Loan): Refusal {
  return new Refusal("NO_ROOM_FOR_COPY", {
    problem: `Without a sandbox the tests get a copy of ${file ?? path}, and the disk of the temporary folder has no room for one.`,
    remedy:
      "Free some space, point TMPDIR elsewhere, or move it out of the project. On Linux, install bubblewrap instead.",
  });
}

/** Lends private copies where nothing can be mounted. A link to the original will do only if writes are confined. */
export async function lendCopies(site: RoomSite, confinesWrites: boolean): Promise<Lending> {
  const loans = loansOf(site).flatMap((loan) => {
    const place = loan.file === null ? copyOnShelf(loan) : placeInCopy(site.hostRoot, loan.file);
    return place ? [{ loan, place }] : [];
  });
  const moves: Move[] = [
    [site.projectRoot, site.hostRoot],
    ...loans.flatMap(({ loan, place }) => [loan.path, loan.source].map((from): Move => [from, place])),
  ];
  const maxBytes = confinesWrites ? MAX_COPIED_UNDER_SANDBOX : Number.POSITIVE_INFINITY;
  const linked: string[] = [];
  const out: { place: string; shelved: string; ino: number }[] = [];
  for (const { loan, place } of loans) {
    const shelved = copyOnShelf(loan);
    if (!(await refreshCopy(loan, relocationOf(moves, loan.source), maxBytes))) {
      if (!confinesWrites) throw tooLarge(loan);
      removeFolder(place);
      fs.symlinkSync(loan.source, place);
      linked.push(loan.source);
    } else if (place !== shelved && lstat(shelved)) {
      removeFolder(place);
      fs.renameSync(shelved, place);
      out.push({ place, shelved, ino: fs.lstatSync(place).ino });
    }
  }
  const takeBack = (): void => {
    for (const { place, shelved, ino } of out.splice(0)) {
      // A command may have swapped a folder above it for a link to the user's own.
      const isAsLent = (): boolean => fs.realpathSync(place) === place && lstat(place)?.ino === ino;
      // If one has removed it or barred the way, the next room copies it anew.
      attempt(() => isAsLent() && fs.renameSync(place, shelved));
    }
  };
  return { moves, linked, takeBack };
}
