import { unique } from "../../base/lists.ts";
import { isSecretFile, type Scrubber } from "../../base/secrets.ts";
import type { Repo } from "../../repo/repo.ts";
import { applyChanges, diffTrees, patchBetween, readChanges, reversed } from "../../repo/trees.ts";

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;

/** A commit's tree, the contract's, and the one that was judged. A patch leads from each to the next. */
export interface Trees {
  base: string;
  contract: string;
  judged: string;
}

export interface Patches {
  contract: Buffer;
  judged: Buffer;
}

export interface Shared {
  trees: Trees;
  patches: Patches;
  /** The files whose changes the trees and patches go without. */
  withheld: string[];
}

export async function patchesBetween(repo: Repo, trees: Trees): Promise<Patches> {
  const [contract, judged] = await Promise.all([
    patchBetween(repo, trees.base, trees.contract),
    patchBetween(repo, trees.contract, trees.judged),
  ]);
  return { contract, judged };
}

export function filesIn({ contract, judged }: Patches): string[] {
  return [...`${contract}${judged}`.matchAll(/^diff --git .* "?b\/(.*?)"?$/gm)].map(([, file = ""]) => file);
}

/** The tree with each change to a file that holds a secret taken back, and those files. */
async function withoutSecretFiles(
  repo: Repo,
  base: string,
  tree: string,
  holdsSecret: (text: string) => boolean,
): Promise<[string, string[]]> {
  const changes = await diffTrees(repo, base, tree);
  const texts = await readChanges(repo, changes);
  const files = texts
    .filter(({ path, before, after }) => isSecretFile(path) || holdsSecret(`${before}\n${after}`))
    .map(({ path }) => path);
  const secret = new Set(files);
  const withheld = changes.filter(({ path }) => secret.has(path));
  return [await applyChanges(repo, tree, withheld.map(reversed)), files];
}

/** A patch cannot be scrubbed and still apply, so a file with a secret is left as the commit has it. */
export async function withholdSecrets(
  repo: Repo,
  { trees, patches }: Omit<Shared, "withheld">,
  scrub: Scrubber,
): Promise<Shared> {
  const holdsSecret = (text: string): boolean => PRIVATE_KEY.test(text) || scrub(text) !== text;
  const text = `${patches.contract}${patches.judged}`;
  // A binary file is compressed in a patch, so only the file itself can be searched.
  if (!filesIn(patches).some(isSecretFile) && !holdsSecret(text) && !/^GIT binary patch$/m.test(text)) {
    return { trees, patches, withheld: [] };
  }
  const [contract, inContract] = await withoutSecretFiles(repo, trees.base, trees.contract, holdsSecret);
  const [judged, inJudged] = await withoutSecretFiles(repo, trees.base, trees.judged, holdsSecret);
  const shared = { base: trees.base, contract, judged };
  return { trees: shared, patches: await patchesBetween(repo, shared), withheld: unique([...inContract, ...inJudged]) };
}
