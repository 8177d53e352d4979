import fs from "node:fs";
import path from "node:path";
import { lstat } from "../../base/files.ts";
import type { Repo } from "../../repo/repo.ts";

/** Copies these files, byte for byte, before they are replaced. Returns the folder that holds them by their paths. */
export function keepCopies({ root, stateDir }: Repo, files: readonly string[]): string {
  const kept = path.join(stateDir, "kept");
  fs.mkdirSync(kept, { recursive: true });
  const folder = fs.mkdtempSync(path.join(kept, `${new Date().toISOString().replace(/[-:]|\..*/g, "")}-`));
  for (const file of files.filter((each) => lstat(path.join(root, each)))) {
    fs.cpSync(path.join(root, file), path.join(folder, file), { recursive: true, verbatimSymlinks: true });
  }
  return folder;
}
