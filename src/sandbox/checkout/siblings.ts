import fs from "node:fs";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { isInside } from "../../base/files.ts";
import { removeFolder } from "../../repo/sweep.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { type Move, moved } from "../copy/relocation.ts";
import { resolved } from "../paths.ts";

function entriesOf(folder: string): fs.Dirent[] {
  // A /home may let its users enter it, but not list it.
  return attempt(() => fs.readdirSync(folder, { withFileTypes: true }), []);
}

/**
 * Gives the folders above a workspace a link to each wanted entry of the folders above the project, and nothing else.
 * So `../shared` is found. Git's folders are left out, since a command could write to a repository further up.
 */
export function linkSiblings(
  { top, folder }: Workspace,
  projectRoot: string,
  isWanted: (file: string) => boolean,
): void {
  const moves: Move[] = [[projectRoot, folder]];
  for (let [own, real] = [folder, projectRoot]; own !== top; [own, real] = [path.dirname(own), path.dirname(real)]) {
    const links = new Map<string, string>();
    for (const entry of entriesOf(path.dirname(real))) {
      const sibling = path.join(path.dirname(real), entry.name);
      if (sibling === real || entry.name === ".git" || !isWanted(sibling)) continue;
      // It may be another name for the project.
      const end = entry.isSymbolicLink() ? moved(moves, resolved(sibling)) : sibling;
      if (!isInside(end, projectRoot) && !isInside(end, top)) links.set(path.join(path.dirname(own), entry.name), end);
    }
    for (const entry of entriesOf(path.dirname(own))) {
      const old = path.join(path.dirname(own), entry.name);
      if (entry.isSymbolicLink() && fs.readlinkSync(old) === links.get(old)) links.delete(old);
      else if (old !== own) removeFolder(old);
    }
    for (const [link, end] of links) fs.symlinkSync(end, link);
  }
}
