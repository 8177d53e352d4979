import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { installStamp } from "../contract/dependencies.ts";
import type { LocalFiles } from "../contract/local-files.ts";
import { LOCKFILE } from "../contract/naming.ts";

/** A folder of baselines that CI carries from one fresh clone to the next. */
export const carriedFolder = (): string | undefined => process.env.FAIRGREEN_RECORDS || undefined;

/** What package managers write of the versions that they installed. */
const INSTALL_LISTS = [".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml"];

function contentOf(file: string): string | null {
  return lstat(file)?.isFile() ? createHash("sha256").update(fs.readFileSync(file)).digest("hex") : null;
}

function versionsIn(folder: string): unknown {
  const parent = path.dirname(folder);
  const lockfiles = fs.readdirSync(parent).filter((name) => LOCKFILE.test(name));
  const lists = [
    ...lockfiles.map((name) => path.join(parent, name)),
    ...INSTALL_LISTS.map((name) => path.join(folder, name)),
  ];
  return [installStamp(folder)[1], lists.map(contentOf)];
}

/** Stands for a room's local files by what they hold, since each clone gives them new dates. */
export function carriedStamp(root: string, { borrowed, dependencies, copied }: LocalFiles, outside: string[]): unknown {
  const installs = [...dependencies.map((folder) => path.join(root, folder)), ...outside];
  return [borrowed, installs.map(versionsIn), copied.map((file) => [file, contentOf(path.join(root, file))])];
}
