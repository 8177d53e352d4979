import path from "node:path";
import { CODE, DATA, LOCKFILE, PROJECT_FILE, TOOLING_FOLDER } from "../../contract/naming.ts";
import { languageOf } from "../../languages/languages.ts";
import type { TextChange } from "../../repo/trees.ts";
import type { TextFile } from "./examples.ts";

const NO_DATA = /\.(md|html?|svg|txt|text|sql|log|xml)$/;
const TRANSLATIONS = /(^|\/)(locales?|i18n|l10n|lang|translations?)[/.]/;
const BUNDLE = /(^|\/)(dist|vendor)\/|[.-](min|bundle)\.\w+$/;
const DOC = /(^|\/)readme(\.\w+)?$|\.(mdx?|rst|adoc)$/i;
const PAST = /(^|\/)(change|history|news|releas|\.)[^/]*/i;
const MAX_SUPPORT_FILES = 100;
const MAX_DOCS = 50;

const stemOf = (file: string): string => path.posix.parse(file).name;

/** The changes that can hold an answer: the product's code and data, and any other file that its new code names. */
export function changesToTrace(changes: readonly TextChange[]): TextChange[] {
  const isAside = (file: string): boolean =>
    [TOOLING_FOLDER, TRANSLATIONS, BUNDLE, PROJECT_FILE].some((kind) => kind.test(file));
  const code = changes.filter((change) => languageOf(change.path) && !isAside(change.path));
  const isNewlyNamed = (file: string): boolean => {
    const name = languageOf(file) ? stemOf(file) : path.posix.basename(file);
    return code.some(({ before, after }) => after?.includes(name) && !before?.includes(name));
  };
  const isData = ({ path: file, after }: TextChange): boolean =>
    !CODE.test(file) && !LOCKFILE.test(file) && !after?.includes("\0");
  return changes.filter((change) => {
    const { path: file } = change;
    if (!languageOf(file) && !isData(change)) return false;
    const isProduct = code.includes(change) || (DATA.test(file) && !NO_DATA.test(file) && !isAside(file));
    return isProduct || isNewlyNamed(file);
  });
}

/** The helpers and fixtures that these tests may use: those beside or above them, and those that they name. */
export function supportOf(tests: readonly TextFile[], support: readonly string[]): string[] {
  const { dirname, basename } = path.posix;
  const text = tests.map((test) => test.text).join("\n");
  const isNamed = (file: string): boolean =>
    text.includes(stemOf(file)) || tests.some((test) => file.includes(stemOf(test.path)));
  const isAround = (file: string): boolean =>
    text.includes(basename(dirname(file))) || tests.some((test) => `./${test.path}`.includes(`${dirname(file)}/`));
  const named = support.filter(isNamed);
  const around = support.filter((file) => !isNamed(file) && isAround(file));
  return [...named, ...around].slice(0, MAX_SUPPORT_FILES);
}

/** The pages that say what the product does now, those nearest to the root first. */
export function docsAmong(files: Iterable<string>): string[] {
  const depthOf = (file: string): number => file.split("/").length;
  const docs = [...files].filter((file) => DOC.test(file) && !PAST.test(file) && !BUNDLE.test(file));
  return docs.sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_DOCS);
}
