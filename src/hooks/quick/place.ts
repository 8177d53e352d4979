import fs from "node:fs";
import path from "node:path";
import { lstat } from "../../base/files.ts";
import { CLIENT_FACTS, type ClientName, ROOT_VARIABLES } from "../../clients/facts.ts";
import { hookFolder } from "../../repo/hook-folder.ts";

/** A worktree, found without starting git. */
export interface HookPlace {
  root: string;
  /** The hooks' state. */
  folder: string;
  gitDir: string;
  commonDir: string;
}

function* worktreesAbove(start: string): Generator<string> {
  for (let folder = start; ; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, ".git"))) yield fs.realpathSync.native(folder);
    if (folder === path.dirname(folder)) return;
  }
}

export function placeAt(root: string): HookPlace {
  const follow = (from: string, file: string): string =>
    fs.realpathSync.native(path.resolve(from, fs.readFileSync(file, "utf8").replace(/^gitdir: |\r?\n$/g, "")));
  const dotGit = path.join(root, ".git");
  const gitDir = lstat(dotGit)?.isFile() ? follow(root, dotGit) : dotGit;
  const pointer = path.join(gitDir, "commondir");
  const commonDir = fs.existsSync(pointer) ? follow(gitDir, pointer) : gitDir;
  return { root, gitDir, commonDir, folder: hookFolder({ gitDir, commonDir }) };
}

/** The agent may have gone into a submodule or out of the project. The worktree that holds its hooks comes first. */
export function findPlace(installedFor: ClientName, cwd: string): HookPlace | null {
  const starts = [cwd, ROOT_VARIABLES.flatMap((name) => process.env[name] ?? []), process.cwd()].flat();
  let nearest: string | undefined;
  for (const start of starts) {
    for (const root of worktreesAbove(path.resolve(start))) {
      if (fs.existsSync(path.join(root, CLIENT_FACTS[installedFor].hookFile))) return placeAt(root);
      nearest ??= root;
    }
  }
  return nearest === undefined ? null : placeAt(nearest);
}
