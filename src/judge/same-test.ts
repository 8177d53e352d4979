import path from "node:path";
import { groupBy } from "../base/lists.ts";
import { CODE } from "../contract/naming.ts";
import { languageOf } from "../languages/languages.ts";
import type { SuiteTest } from "./test-inventory.ts";

/** The suite of a reported test that is not known here. Shards are cut anew for each run, so its report does not count. */
export const IMPORTED_SUITE = "imported";

type Reported = Pick<SuiteTest, "file" | "name">;

/** What Go's converters call a package that did not build or start. */
const BROKEN_PACKAGE = /^(\[(build|setup) failed\]|TestMain)$/;

/** Dialects join the same titles with spaces, dots, slashes, colons or arrows. node:test escapes quotes twice. */
function wordsOf(text: string): string[] {
  return text
    .replaceAll("&quot;", '"')
    .replace(/\(\)$/, "")
    .split(/[\s>›./\\:$]+/)
    .filter(Boolean);
}

const titlesOf = ({ name }: Reported): string[] => name.split(" > ");
const lastTitle = (test: Reported): string => titlesOf(test).at(-1) ?? "";
const stemOf = (file: string): string => file.replace(CODE, "");

function endsWith(words: string[], ending: string[]): boolean {
  return ending.length > 0 && ending.every((word, index) => words[words.length - ending.length + index] === word);
}

/** Either may be from a package's folder, or from another machine's root. */
function isSamePath(one: string, other: string): boolean {
  const [a, b] = [wordsOf(stemOf(one)), wordsOf(stemOf(other))];
  return endsWith(a, b) || endsWith(b, a);
}

/** The file as the report gives it: in an attribute, or as the name of a suite or class. */
function namedFile(test: Reported): string | undefined {
  const looksLikeFile = (title: string): boolean => CODE.test(title) && /\/|[._](test|spec)\.\w+$/.test(title);
  return test.file ?? titlesOf(test).slice(0, -1).find(looksLikeFile);
}

/** How well a test that ran here fits a reported one; null if something rules it out. */
function fitOf(reported: Reported, local: SuiteTest): number | null {
  const file = namedFile(reported);
  const said = wordsOf(reported.name);
  const fileWords = wordsOf(stemOf(local.file ?? ""));
  if (file && local.file && !local.name.includes(file) && !isSamePath(file, local.file)) return null;
  // pytest names the module in place of the file.
  const isModule = languageOf(local.file ?? "")?.reaches === "dotted-names";
  if (!file && isModule && !said.includes(path.posix.parse(local.file ?? "").name)) return null;
  const own = wordsOf(local.name);
  const titlesAgree =
    endsWith(said, wordsOf(lastTitle(local))) && endsWith([...fileWords, ...own], wordsOf(lastTitle(reported)));
  if (!titlesAgree || !own.every((word) => said.includes(word))) return null;
  return [...fileWords, ...own].filter((word) => said.includes(word)).length;
}

function isSameBreakage(reported: Reported, { file }: SuiteTest): boolean {
  const title = lastTitle(reported);
  if (BROKEN_PACKAGE.test(title)) return file === null || languageOf(file)?.reaches === "own-folder";
  return file !== null && isSamePath(title, file);
}

/** Finds the tests that ran here under the names that a JUnit report gave them. Equally good fits are all returned. */
export function sameTestFinder(local: readonly SuiteTest[]): (reported: Reported) => SuiteTest[] {
  const byLastWord = groupBy(local, ({ name }) => wordsOf(name).at(-1));
  const standIns = local.filter(({ standIn }) => standIn);
  return (reported) => {
    const fits = (byLastWord.get(wordsOf(reported.name).at(-1)) ?? []).map((test) => ({
      test,
      fit: fitOf(reported, test),
    }));
    const best = fits.reduce((most, { fit }) => Math.max(most, fit ?? 0), 0);
    const found = fits.filter(({ fit }) => fit === best).map(({ test }) => test);
    return found.length > 0 ? found : standIns.filter((standIn) => isSameBreakage(reported, standIn));
  };
}
