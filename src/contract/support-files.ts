import path from "node:path";
import { type PathTest, parentsOf } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { grepTree, readTexts, type TreeFiles } from "../repo/trees.ts";
import type { Alias } from "./links.ts";
import {
  CODE,
  DATA,
  HELPER_NAME,
  PRODUCT_ASSETS,
  PROJECT_FILE,
  SUPPORT_FOLDER,
  TEST_FOLDER,
  TEST_NAME,
  TOOLING_FOLDER,
} from "./naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "./references.ts";

/** Helpers may use helpers; deeper chains than this are taken for source. */
const MAX_ROUNDS = 3;

const USES_A_RUNNER =
  /(from|require\(|import)\s*["'](vitest|@jest\/globals|node:test|tape?|chai|(node:)?assert(\/strict)?)["']|^(import|from) pytest\b/m;

/** Fixtures and page objects, which may lie at the root too. */
const DRIVES_A_BROWSER = /["']@?playwright\/test["']|\bpage\.(getBy\w+|locator)\(/;

/** The pages that a browser test opens are the product. */
const PAGE_ADDRESS = /\b(goto|toHaveURL|waitForURL|visit|route)\(\s*(["'`]).*?\2/g;

/** The tests inside a source file, down to their closing brace at the margin. What they mention is no use by the source. */
const INLINE_TESTS = /^(#\[cfg\(test\)\]\s*mod \w+|if \(import\.meta\.vitest\)) \{$[\s\S]*?(^\}|(?![\s\S]))/gm;

const DECLARES_TESTS =
  /^\s*((await )?(describe|suite|test|it)(\.\w+)*\(\s*["'`]|(async )?def test_|#\[(\w+::)?test\b|@(Parameterized)?Test\b)/m;

/** Too loose for any path, but not for one that a test's link leads to. */
const HELPS = /(^|[/_.-])(helper|support|fixture|mock|stub|fake|setup|matcher|assertion|shared|testing)s?($|[/_.-])/i;

const PRODUCT_FOLDER = /^(src|lib|app|source)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|MANIFEST\.in)$/;

const isData = (file: string): boolean => DATA.test(file) && !PROJECT_FILE.test(file);
const folderName = (folder: string): string => path.posix.basename(folder);
const inSupportFolder = (file: string): boolean => parentsOf(file).map(folderName).some(isSupportName);
const isSupportName = (name: string): boolean => SUPPORT_FOLDER.test(name);

export const isInProductFolder = (file: string): boolean =>
  parentsOf(file).some((folder) => PRODUCT_FOLDER.test(folderName(folder)));

const packagesIn = (paths: string[]): Set<string> =>
  new Set(paths.filter((file) => file.endsWith("/__init__.py")).map(path.posix.dirname));

function productMatcher(paths: string[]): PathTest {
  const packages = packagesIn(paths);
  return (file) => isInProductFolder(file) || parentsOf(file).some((folder) => packages.has(folder));
}

/** The files that one mention could mean: a data file, a module, or the data in a folder. */
class Referents {
  private readonly data: PathIndex;
  private readonly modules: PathIndex;
  private readonly folders: PathIndex;
  private readonly dataByFolder = new Map<string, string[]>();

  constructor(paths: string[]) {
    const dataFiles = paths.filter((file) => isData(file) || (inSupportFolder(file) && !CODE.test(file)));
    for (const file of dataFiles) {
      // A mention of `src` says nothing about what lies deep below it; a mention of `fixtures` does.
      const folders = parentsOf(file).filter((folder, depth) => depth === 0 || isSupportName(folderName(folder)));
      for (const folder of folders.filter((candidate) => !PRODUCT_FOLDER.test(folderName(candidate)))) {
        const siblings = this.dataByFolder.get(folder) ?? [];
        siblings.push(file);
        this.dataByFolder.set(folder, siblings);
      }
    }
    this.data = new PathIndex(dataFiles, (file) => file.replace(/\.json$/, ""));
    const codeFiles = paths.filter((file) => CODE.test(file));
    this.modules = new PathIndex(codeFiles, moduleName);
    this.folders = new PathIndex(this.dataByFolder.keys());
  }

  of(texts: Iterable<string>, lenient: boolean): Set<string> {
    const mentions = unique([...texts].flatMap((text) => mentionedPaths(text, lenient)));
    return new Set(
      mentions.flatMap((mention) => [
        ...this.data.endingWith(mention),
        ...this.modules.endingWith(mention),
        ...this.folders.endingWith(mention).flatMap((folder) => this.dataByFolder.get(folder) ?? []),
      ]),
    );
  }
}

/** The code under test is also imported by tests alone, so a helper must look like one. */
async function looksLikeSupport({ repo, tree, paths }: TreeFiles, mentioned: string[]): Promise<string[]> {
  const [packages, isProduct] = [packagesIn(paths), productMatcher(paths)];
  // In Python, a `test` package inside the product is one that it ships, as `django.test` is.
  const inTestFolder = (file: string): boolean =>
    parentsOf(file).some((folder) => TEST_FOLDER.test(folder) && !packages.has(path.posix.dirname(folder)));
  const isPlain = (file: string): boolean =>
    inSupportFolder(file) ||
    inTestFolder(file) ||
    HELPER_NAME.test(file) ||
    !(CODE.test(file) || PRODUCT_ASSETS.test(file));
  const unclear = mentioned.filter((file) => !isPlain(file) && CODE.test(file) && !isProduct(file));
  const texts = await readTexts(repo, tree, unclear);
  const isHelper = (file: string, text = ""): boolean =>
    DRIVES_A_BROWSER.test(text) || (file.includes("/") && USES_A_RUNNER.test(text));
  return [...mentioned.filter(isPlain), ...unclear.filter((file) => isHelper(file, texts.get(file)))];
}

async function withoutWhatSourceUses(
  project: TreeFiles,
  candidates: string[],
  testSide: Set<string>,
): Promise<string[]> {
  const { repo, tree } = project;
  const names = candidates.flatMap((file) =>
    CODE.test(file)
      ? [folderName(moduleName(file))]
      : [path.posix.parse(file).name, ...parentsOf(file).map(folderName)],
  );
  const own = new Set(candidates);
  const sources = (await grepTree(repo, tree, "-F", unique(names).filter(Boolean))).filter(
    (file) =>
      (CODE.test(file) || MANIFEST.test(file)) && !testSide.has(file) && !own.has(file) && !TOOLING_FOLDER.test(file),
  );
  const texts = [...(await readTexts(repo, tree, sources)).values()].map((text) => text.replace(INLINE_TESTS, ""));
  const used = new Referents(candidates).of(texts, true);
  return candidates.filter((file) => !used.has(file));
}

/** Of what a test's links lead to, the data and the helpers. A link to other code is how tests reach the product. */
export async function linkedSupport(
  project: TreeFiles,
  aliases: Alias[],
  testSide: Iterable<string>,
): Promise<string[]> {
  if (aliases.length === 0) return [];
  const isProduct = productMatcher(project.paths);
  const isPlain = ({ name, file, link }: Alias): boolean =>
    isData(file) ||
    (!isProduct(file) && (HELPS.test(folderName(link)) || HELPS.test(file) || (name === link && !CODE.test(file))));
  const code = aliases.map(({ file }) => file).filter((file) => CODE.test(file));
  const candidates = [...aliases.filter(isPlain).map(({ file }) => file), ...(await looksLikeSupport(project, code))];
  return withoutWhatSourceUses(project, unique(candidates), new Set(testSide));
}

/** A runner may take any file in `test/` for a test, also a link to source. So the name or the text has to say so. */
export async function linkedTests({ repo, tree }: TreeFiles, aliases: Alias[]): Promise<Alias[]> {
  const unclear = aliases.filter(({ name, file }) => !TEST_NAME.test(name) && !isInProductFolder(file));
  const texts = await readTexts(repo, tree, unique(unclear.map(({ file }) => file)));
  const declaresTests = (text = ""): boolean => DECLARES_TESTS.test(text.replace(INLINE_TESTS, ""));
  return aliases.filter(({ name, file }) => TEST_NAME.test(name) || declaresTests(texts.get(file)));
}

/** Helpers, fixtures and golden files outside the test folders: what the tests refer to and the source does not. */
export async function findSupportFiles(project: TreeFiles, knownTestSide: Iterable<string>): Promise<string[]> {
  const testSide = new Set(knownTestSide);
  const others = project.paths.filter((file) => !testSide.has(file));
  const referents = new Referents(others);
  const candidates = new Set(others.filter((file) => inSupportFolder(file) && !CODE.test(file)));
  let readers = [...testSide];
  for (let round = 0; round < MAX_ROUNDS && readers.length > 0; round++) {
    const code = readers.filter((file) => CODE.test(file));
    const texts = await readTexts(project.repo, project.tree, code);
    const withoutPages = [...texts.values()].map((text) => text.replace(PAGE_ADDRESS, ""));
    const mentioned = [...referents.of(withoutPages, false)].filter((file) => !candidates.has(file));
    readers = await looksLikeSupport(project, mentioned);
    for (const file of readers) candidates.add(file);
  }
  return withoutWhatSourceUses(project, [...candidates], testSide);
}
