import { pathMatcher } from "../base/globs.ts";
import { listSome, unique } from "../base/lists.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import type { Contract } from "../contract/contract.ts";
import { isHookSettings } from "../contract/hook-settings.ts";
import { isManifest } from "../contract/manifests.ts";
import { CODE, LOCKFILE } from "../contract/naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "../contract/references.ts";
import type { Repo } from "../repo/repo.ts";
import { listTree, readTexts } from "../repo/trees.ts";
import { testSideOf } from "../triage/clusters.ts";
import type { FileChange } from "./proposer.ts";

export interface HealPlace {
  repo: Repo;
  contract: Contract;
  tree: string;
}

const UNSAFE_PATH = /(^|\/)(\.{0,2}|\.git|\.gitattributes|\.gitignore|node_modules)(\/|$)|[\\\0\n]/i;

/** Tests, what only they use, and the runner's own config. Never source, what guards the tests, or a spec given to `freeze`. */
export function mayHeal(contract: Contract, file: string): boolean {
  const reason = contract.frozen.get(file);
  const isSpec = reason === "listed" && pathMatcher(contract.seal?.paths ?? [])(file);
  const isGuard = isSpec || reason === "fairgreen" || file === CONFIG_FILE || isHookSettings(file);
  if (UNSAFE_PATH.test(file) || isGuard || contract.regions.has(file) || LOCKFILE.test(file)) return false;
  return reason !== undefined || (contract.isTestSide(file) && !isManifest(file));
}

/** A person may freeze source too, to keep fixers out of it. What tells it from a fixture is that the product names it. */
async function listedSource({ repo, contract, tree }: HealPlace, files: readonly string[]): Promise<string[]> {
  const listed = files.filter((file) => contract.frozen.get(file) === "listed" && CODE.test(file));
  if (listed.length === 0) return [];
  const isTestSide = testSideOf(contract);
  const source = [...(await listTree(repo, tree)).keys()].filter(
    (file) => (CODE.test(file) || file.endsWith(".html")) && !isTestSide(file),
  );
  const index = new PathIndex(listed, moduleName);
  const mentions = [...(await readTexts(repo, tree, source)).values()].flatMap((text) => mentionedPaths(text, false));
  return unique(mentions.flatMap((mention) => index.endingWith(mention)));
}

/** Null if a heal may change them all. */
export async function outOfScope(place: HealPlace, changes: readonly FileChange[]): Promise<string | null> {
  const files = changes.map(({ path }) => path);
  const source = await listedSource(place, files);
  const outside = files.filter((file) => !mayHeal(place.contract, file) || source.includes(file));
  return outside.length > 0 ? `A heal changes only test-side files, and not ${listSome(outside)}.` : null;
}
