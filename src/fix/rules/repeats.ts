import { groupBy } from "../../base/lists.ts";
import { ancestorsOf, contains } from "../../syntax/forms.ts";
import { replaceRanges } from "../../syntax/replacements.ts";
import type { Correction } from "./corrections.ts";
import { siteOf } from "./sieve/switches.ts";

function together(parts: Correction[]): Correction[] {
  const sorted = parts.toSorted((one, other) => one.start - other.start);
  const [first, last] = [sorted[0], sorted.at(-1)];
  if (!first || !last || first === last) return [];
  const node = ancestorsOf(first.node).find((around) => contains(around, last.node));
  const text = replaceRanges(first.at.statement.file.text.slice(0, last.end), sorted).slice(first.start);
  return node ? [{ ...first, node, end: last.end, text }] : [];
}

/** One slip made at each place in an expression, or two tokens there that each stand for the other. */
export function repeatsOf(corrections: Correction[]): Correction[] {
  const ofTokens = corrections.filter(({ node }) => node.children.length === 0);
  return [...groupBy(ofTokens, siteOf)].flatMap(([site, inSite]) => {
    const alike = groupBy(site ? inSite : [], ({ node, text }) => `${node.text}\n${text}`);
    return [...alike].flatMap(([key, parts]) => {
      const opposite = alike.get(key.split("\n").reverse().join("\n"));
      return [...together(parts), ...(opposite ? together([...parts, ...opposite]) : [])];
    });
  });
}
