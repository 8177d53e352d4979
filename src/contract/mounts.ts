import fs from "node:fs";
import path from "node:path";
import { parentsOf } from "../base/globs.ts";

/** Mounting takes quadratic time: 100 files take a tenth of a second, 2,000 many seconds. */
const MAX_FILE_MOUNTS = 300;

/** bubblewrap takes 9,000 arguments, and a mount needs three. */
const MAX_MOUNTS = 2500;

/**
 * The paths to mount read-only so that these files are. A few files are mounted one by one, which leaves room for
 * new tests beside them. Of many, each folder that holds nothing else is mounted whole.
 */
function mountsFor(root: string, files: readonly string[]): string[] {
  if (files.length <= MAX_FILE_MOUNTS) return [...files];
  const frozen = new Set(files);
  const holding = new Set(files.flatMap(parentsOf));
  const known = new Map<string, boolean>();
  const isWhollyFrozen = (folder: string): boolean => {
    const answer =
      known.get(folder) ??
      (fs.existsSync(path.join(root, folder)) &&
        fs.readdirSync(path.join(root, folder)).every((name) => {
          const entry = `${folder}/${name}`;
          return frozen.has(entry) || name === "__pycache__" || (holding.has(entry) && isWhollyFrozen(entry));
        }));
    known.set(folder, answer);
    return answer;
  };
  return [...new Set(files.map((file) => parentsOf(file).findLast(isWhollyFrozen) ?? file))];
}

/** For a fixer's workspace, which mounts them for each command. A change to any other frozen file is taken back. */
export function readOnlyMounts(root: string, files: readonly string[]): string[] {
  return mountsFor(root, files).slice(0, MAX_FILE_MOUNTS);
}

/** For the person's own tree. Null if they are too many, with the folders above them, which are mounted too. */
export function allReadOnlyMounts(root: string, files: readonly string[]): string[] | null {
  const mounts = mountsFor(root, files);
  return mounts.length + new Set(mounts.flatMap(parentsOf)).size > MAX_MOUNTS ? null : mounts;
}
