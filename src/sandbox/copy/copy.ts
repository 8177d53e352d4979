import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { isInside, lstat, repoPath } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { digestOf } from "../../base/text.ts";
import { removeFolder } from "../../repo/sweep.ts";
import { type Mount, type RoomSite, writableFolders } from "../layout.ts";
import { type Loan, loansOf } from "../loans.ts";
import { placeInCopy } from "../paths.ts";
import { copyOnShelf, MAX_COPIED_UNDER_SANDBOX, refreshCopy } from "../private-copy.ts";
import type { Enclosure, Sandbox } from "../sandbox.ts";
import { Daemons } from "./daemons.ts";
import { type Move, movedVariables, relocationOf } from "./relocation.ts";

interface Lending {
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
async function lendCopies(site: RoomSite, confinesWrites: boolean): Promise<Lending> {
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

/** A Unix socket's path has about 100 bytes, of which pytest's `tmp_path` takes 60. */
function makeShortTmp({ scratch }: RoomSite): string {
  const inScratch = path.join(scratch, "tmp");
  // By a fixed name, the next room clears what a kill left.
  const name = `fg-${digestOf(scratch).slice(0, 8)}`;
  try {
    const short = path.join(fs.realpathSync("/tmp"), name);
    if (lstat(short)?.uid === process.getuid?.()) removeFolder(short);
    fs.mkdirSync(short, { mode: 0o700 });
    return short;
  } catch {
    // An agent's own sandbox may bar /tmp.
    fs.mkdirSync(inScratch, { recursive: true });
    return inScratch;
  }
}

/** Gives a stand-in home folder a link for each of these mounts whose target lies in the real one. */
function linkIntoHome(home: string, mounts: readonly Pick<Mount, "source" | "target">[]): void {
  for (const { source, target } of mounts.toSorted((a, b) => a.target.length - b.target.length)) {
    const file = repoPath(os.homedir(), target);
    const place = file && fs.existsSync(source) && placeInCopy(home, file);
    if (place && !lstat(place)) fs.symlinkSync(source, place);
  }
}

const inPlace = (file: string): Pick<Mount, "source" | "target"> => ({ source: file, target: file });

/** A room at a path of its own. `linked` is what it borrows by a link to the original. */
export async function encloseInCopy(
  site: RoomSite,
  confinesWrites: boolean,
): Promise<Enclosure & { linked: string[] }> {
  const { moves, linked, takeBack } = await lendCopies(site, confinesWrites);
  for (const { source, target } of site.gitMounts) {
    const isDue = source !== target && isInside(site.hostRoot, target);
    const place = isDue && placeInCopy(site.hostRoot, path.relative(site.hostRoot, target));
    if (place) fs.cpSync(source, place, { recursive: true });
  }
  const tmp = makeShortTmp(site);
  const home = site.letIn && path.join(site.scratch, "home");
  if (home) {
    fs.mkdirSync(home, { recursive: true });
    linkIntoHome(home, (site.letIn ?? []).map(inPlace));
  }
  const daemons = new Daemons();
  return {
    root: site.hostRoot,
    hostTmp: tmp,
    env: { ...movedVariables(moves, site.env), TMPDIR: tmp, ...(home && { HOME: home }) },
    linked,
    wrap(policy) {
      const named = [...writableFolders(policy), ...(policy.shown ?? [])].map(inPlace);
      if (home) linkIntoHome(home, [...named, ...(policy.mounts ?? [])]);
      return daemons.wrap(policy.keepsWrites);
    },
    close() {
      daemons.endAll();
      takeBack();
      removeFolder(tmp);
    },
  };
}

export const PLAIN_COPY: Sandbox = {
  name: "copy",
  confinesWrites: false,
  mountsAtProjectPath: false,
  hasOwnNetwork: false,
  overlaysHome: false,
  enclose: (site) => encloseInCopy(site, false),
  guard: null,
};
