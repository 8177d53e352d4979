import { listSome } from "../base/lists.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import type { Contract } from "../contract/contract.ts";
import { isHookSettings } from "../contract/hook-settings.ts";
import { isManifest } from "../contract/manifests.ts";
import { LOCKFILE } from "../contract/naming.ts";

const UNSAFE_PATH = /(^|\/)(\.{0,2}|\.git|\.gitattributes|\.gitignore|node_modules)(\/|$)|[\\\0\n]/i;

/** Tests, what only they use, and the runner's own config. Never source, nor what guards the tests. */
export function mayHeal(contract: Contract, file: string): boolean {
  const reason = contract.frozen.get(file);
  const isGuard = reason === "fairgreen" || file === CONFIG_FILE || isHookSettings(file);
  if (UNSAFE_PATH.test(file) || isGuard || contract.regions.has(file) || LOCKFILE.test(file)) return false;
  return reason !== undefined || (contract.isTestSide(file) && !isManifest(file));
}

/** Null if a heal may change them all. */
export function outOfScope(contract: Contract, files: readonly string[]): string | null {
  const outside = files.filter((file) => !mayHeal(contract, file));
  return outside.length > 0 ? `A heal changes only test-side files, and not ${listSome(outside)}.` : null;
}
