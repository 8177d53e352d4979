import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { grepTree, readTexts, type TreeFiles } from "../../repo/trees.ts";

const isProductCode = (file: string): boolean => file.endsWith(".go") && !/_test\.go$|(^|\/)vendor\//.test(file);

/** Go imports folders, not files. A helper package takes a `testing.T`, is not public, and no product code imports it. */
export async function goHelpers(
  { repo, tree, paths }: TreeFiles,
  isSupport: (name: string) => boolean,
): Promise<string[]> {
  const packages = groupBy(paths.filter(isProductCode), path.posix.dirname);
  if (packages.size === 0) return [];
  const asserting = (await grepTree(repo, tree, "-E", ["testing\\.TB?[,)]"])).filter(isProductCode);
  const isPrivate = (folder: string): boolean =>
    /(^|\/)internal\//.test(folder) || isSupport(path.posix.basename(folder));
  const folders = new Set(asserting.map(path.posix.dirname).filter(isPrivate));
  const importOf = (folder: string): string => `/${path.posix.basename(folder)}"`;
  const importers = (await grepTree(repo, tree, "-F", [...folders].map(importOf))).filter(
    (file) => isProductCode(file) && !folders.has(path.posix.dirname(file)),
  );
  const product = [...(await readTexts(repo, tree, importers)).values()];
  const isTested = (folder: string): boolean =>
    !/test/.test(path.posix.basename(folder)) &&
    paths.some((file) => path.posix.dirname(file) === folder && file.endsWith("_test.go"));
  return [...folders]
    .filter((folder) => !isTested(folder) && !product.some((text) => text.includes(importOf(folder))))
    .flatMap((folder) => packages.get(folder) ?? []);
}
