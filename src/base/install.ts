import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

function findPackageRoot(folder: string): string {
  return fs.existsSync(path.join(folder, "package.json")) ? folder : findPackageRoot(path.dirname(folder));
}

/** Where Fairgreen itself is installed. */
export const packageRoot = findPackageRoot(path.dirname(fileURLToPath(import.meta.url)));

/** A built file from one of the `runtime` folders, for another process to load. */
export function runtimeFile(name: string): string {
  return path.join(packageRoot, "dist", "runtime", name);
}
