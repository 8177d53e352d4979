import path from "node:path";
import { below, isFolder, smallText } from "./disk.ts";
import { isKnown } from "./effects.ts";
import type { Ground } from "./ground.ts";

const RECORDED = /(snapshots?|screenshots?|goldens?|testdata)(__)?\/|\.(snap|snapshot|ambr|golden)$/i;
const INLINE = /InlineSnapshot\(|\bsnapshot\(|expect!\[/;

/** Runners keep a test's snapshots beside it or below, under its name. */
export function isSnapshotOf(test: string, file: string): boolean {
  const rest = below(path.dirname(test).replace(/^\.$/, ""), file);
  const stem = path.parse(test).name;
  const isNamedAfter = (name: string): boolean => name.startsWith(stem) && /^([.-]|$)/.test(name.slice(stem.length));
  return rest !== null && RECORDED.test(rest) && rest.split("/").some(isNamedAfter);
}

/** The frozen files that a runner could record anew, for the tests at or under a path. */
export function frozenSnapshots(target: string, ground: Ground): string[] {
  const place = isKnown(target) ? target : ground.root;
  const tests = ground.frozenAt(place);
  const files = isFolder(place)
    ? tests.filter((file) => RECORDED.test(ground.repoPath(file) ?? ""))
    : ground.frozenAt(path.dirname(place)).filter((file) => isSnapshotOf(place, file));
  const inline = tests.filter((file) => {
    ground.checkTime();
    return !files.includes(file) && INLINE.test(smallText(file));
  });
  const found = [...files, ...inline];
  // Snapshots may lie where no rule above finds them. So a frozen test needs a sign that an update is meant.
  return found.length > 0 || ground.policy.isPartlyOpen ? found : tests.slice(0, 1);
}

/** The one file, or the nearest folder above them all. */
export function commonPlace([first = "", ...rest]: string[]): string {
  return rest.every((file) => below(first, file) !== null) ? first : commonPlace([path.dirname(first), ...rest]);
}
