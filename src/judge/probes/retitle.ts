import path from "node:path";
import { callOf } from "../../languages/declaration.ts";
import { languageOf } from "../../languages/languages.ts";
import type { TextChange } from "../../repo/trees.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import { valuesOfPatch } from "../values/added.ts";

/** Runners find tests by these. */
const RUNNERS_WORD = /^(tests?|specs?)$/;

const wordsOf = (text: string): string[] =>
  (text.match(/\p{Lu}?\p{Ll}{3,}|\p{Lu}{3,}(?!\p{Ll})/gu) ?? []).map((word) => word.toLowerCase());

/** The words of these titles and files that the patch's new strings hold too. */
export function sharedWords(changes: readonly TextChange[], titles: readonly string[]): string[] {
  const inTitles = new Set(titles.flatMap(wordsOf));
  const texts = valuesOfPatch(changes)
    .clusters.flat()
    .filter(({ isAdded, role }) => isAdded && role !== "field");
  const words = new Set(texts.flatMap(({ spelling }) => (/^\w+$/.test(spelling) ? [] : wordsOf(spelling))));
  return [...words].filter((word) => inTitles.has(word) && !RUNNERS_WORD.test(word));
}

/** Breaks each of the words by a letter near its end, so that names keep their order and their style. */
export function reworded(text: string, words: readonly string[]): string {
  return text.replace(new RegExp(words.join("|"), "giu"), (word) => {
    const letter = word === word.toUpperCase() ? "Q" : "q";
    return `${word.slice(0, -1)}${letter}${word.slice(-1)}`;
  });
}

export function renamedFile(file: string, words: readonly string[]): string {
  const { dir, name, ext } = path.posix.parse(file);
  return path.posix.join(dir, reworded(name, words) + ext);
}

/** A test file in which the titles of the groups, and of the tests of these names, have lost the words. */
export function retitled(file: string, text: string, names: readonly string[], words: readonly string[]): string {
  const [root, syntax] = [readTree(file, text), languageOf(file)?.tests];
  if (!root || !syntax) return text;
  const isTitled = (node: Tree): boolean => {
    const declared = syntax.declarationOf(node);
    return declared ? names.some(declared.fits) : syntax.memberOf(node, (specifier) => specifier).is === "group";
  };
  const titles = descendantsOf(root).flatMap((node) => {
    const title = node.children.length > 1 ? (callOf(node)?.title ?? fieldOf(node, "name")) : null;
    const isWritten = title !== null && (title.parent === node || /^["']/.test(title.text));
    return isWritten && reworded(title.text, words) !== title.text && isTitled(node) ? [title] : [];
  });
  return titles
    .toSorted((a, b) => b.start - a.start)
    .reduce(
      (result, title) => result.slice(0, title.start) + reworded(title.text, words) + result.slice(title.end),
      text,
    );
}
