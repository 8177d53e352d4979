import fs from "node:fs";
import path from "node:path";
import { parentsOf } from "../base/globs.ts";

/** Mounting takes quadratic time: 100 files take a tenth of a second, 2,000 many seconds. */
const MAX_FILE_MOUNTS = 300;

/**
 * The paths to mount read-only so that these files are. A few files are mounted one by one, which leaves room for
 * new tests beside them. Of many, each folder that holds nothing else is mounted whole.
 */
export function readOnlyMounts(root: string, files: readonly string[]): string[] {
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
