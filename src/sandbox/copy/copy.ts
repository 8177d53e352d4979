import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isInside, lstat, repoPath } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import { removeFolder } from "../../repo/sweep.ts";
import { type Mount, type RoomSite, writableFolders } from "../layout.ts";
import { placeInCopy } from "../paths.ts";
import type { Enclosure, Sandbox } from "../sandbox.ts";
import { Daemons } from "./daemons.ts";
import { lendCopies } from "./lending.ts";
import { movedVariables } from "./relocation.ts";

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
