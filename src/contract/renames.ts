import { escapeRegExp } from "../base/text.ts";
import { languageOf } from "../languages/languages.ts";
import type { Repo } from "../repo/repo.ts";
import { type Change, grepTree, readChanges, readTexts, type TextChange, writeBlob } from "../repo/trees.ts";
import type { Contract } from "./contract.ts";
import { CODE, TOOLING_FOLDER } from "./naming.ts";
import {
  codeWords,
  movedModules,
  type Renames,
  renamedNames,
  replacedWords,
  withRenames,
} from "./test-diff/renames.ts";

/** Past this many changed source files, no rename is looked for. */
const MAX_SOURCE_FILES = 300;

interface TestSide {
  tree: string;
  source: readonly Change[];
  changes: readonly Change[];
  /** One for each of `changes`. */
  texts: TextChange[];
}

/** Those of these words that the code of a tree's source holds. */
async function usedInSource(repo: Repo, contract: Contract, tree: string, words: string[]): Promise<Set<string>> {
  const whole = words.map((word) => `(^|[^A-Za-z0-9_$])${escapeRegExp(word)}([^A-Za-z0-9_$]|$)`);
  const files = (await grepTree(repo, tree, "-E", whole)).filter(
    (file) => CODE.test(file) && !TOOLING_FOLDER.test(file) && !contract.frozen.has(file) && !contract.isTestSide(file),
  );
  const used = new Set<string>();
  for (const [file, text] of await readTexts(repo, tree, files)) {
    const open = words.filter((word) => !used.has(word) && text.includes(word));
    const own = open.length > 0 ? codeWords(file, text) : null;
    for (const word of open) if (own?.has(word)) used.add(word);
  }
  return used;
}

async function findRenames(repo: Repo, contract: Contract, { tree, source, texts }: TestSide): Promise<Renames | null> {
  const code = source.filter(({ path }) => languageOf(path) || path.endsWith(".d.ts"));
  const replaced = texts.flatMap(replacedWords);
  const hasMoves = code.some(({ after }) => !after) && texts.some(({ before }) => before !== null);
  if (code.length === 0 || code.length > MAX_SOURCE_FILES || (replaced.length === 0 && !hasMoves)) return null;
  const { changes, modules } = movedModules(await readChanges(repo, code));
  const candidates = renamedNames(changes, replaced);
  const [stillThere, takenBefore] = await Promise.all([
    usedInSource(repo, contract, tree, [...candidates.keys()]),
    usedInSource(repo, contract, contract.tree, [...candidates.values()]),
  ]);
  // A name that the source had already would point the test at other code.
  const names = new Map([...candidates].filter(([from, to]) => !stillThere.has(from) && !takenBefore.has(to)));
  return names.size > 0 || modules.size > 0 ? { names, modules } : null;
}

/**
 * Applies the renames that source and tests share to the old tests, so that they are no difference. `renamed` leads
 * from each old file to that form of it, which is the one that has to pass.
 */
export async function followRenames(
  repo: Repo,
  contract: Contract,
  side: TestSide,
): Promise<{ texts: TextChange[]; renamed: Change[] }> {
  const renames = await findRenames(repo, contract, side);
  if (!renames) return { texts: side.texts, renamed: [] };
  const texts = side.texts.map((text) => withRenames(text, renames));
  const renamed: Change[] = [];
  for (const [at, { path, before }] of side.changes.entries()) {
    const text = texts[at]?.before;
    if (before && text && text !== side.texts[at]?.before)
      renamed.push({ path, before, after: { ...before, blob: await writeBlob(repo, text) } });
  }
  return { texts, renamed };
}
