import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** A new temporary folder, without links in its path. It is removed when `use` ends. */
export async function inScratchFolder<T>(name: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), `fairgreen-${name}-`)));
  return use(folder).finally(() => fs.promises.rm(folder, { recursive: true, force: true }));
}
