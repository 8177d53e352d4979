import fs from "node:fs";
import path from "node:path";
import { digestOf } from "../base/text.ts";
import { privateFolder, type RoomSite } from "./layout.ts";

/** A folder or a large file of the user's that a room uses. No write may reach the original. */
export interface Loan {
  /** From the repository's root. Null for a virtual environment outside it. */
  file: string | null;
  /** Where the user's own commands find it. */
  path: string;
  /** The same, without links. */
  source: string;
  isSubmodule: boolean;
  /** Where its private copy rests between rooms, if it gets one. */
  shelf: string;
}

export function loansOf(site: RoomSite): Loan[] {
  const wanted = [
    ...site.borrowed.map((file) => ({ file, path: path.join(site.projectRoot, file) })),
    ...site.environments.map((folder) => ({ file: null, path: folder })),
  ];
  return wanted
    .filter((loan) => fs.existsSync(loan.path))
    .map((loan) => ({
      ...loan,
      source: fs.realpathSync(loan.path),
      isSubmodule: site.submodules.some((folder) => folder === loan.file),
      shelf: path.join(privateFolder(site, "lent"), digestOf(loan.path).slice(0, 8)),
    }));
}
