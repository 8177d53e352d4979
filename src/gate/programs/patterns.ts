import { isKnown } from "../effects.ts";

const MAX_PATTERN_LENGTH = 200;

/**
 * A search pattern as a test, if it is plain enough to run in linear time:
 * words, `.`, anchors, alternatives, and `.*` at either end.
 */
export function plainSearch(
  pattern: string,
  { fixed = false, basic = false, anyCase = false } = {},
): RegExp | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH || !isKnown(pattern)) return undefined;
  const flags = anyCase ? "im" : "m";
  if (fixed) return new RegExp(pattern.replace(/[^\w\s]/g, "\\$&"), flags);
  // In grep's basic syntax, a backslash makes these special instead of plain.
  const extended = basic ? pattern.replace(/\\?[|+?(){}]/g, (each) => each[1] ?? `\\${each}`) : pattern;
  const source = extended.replace(/^\^?\.\*|(?<!\\)\.\*\$?$/g, "");
  return /^([^\\*+?()[\]{}]|\\[^\w<>]|\\b)*$/.test(source) ? new RegExp(source, flags) : undefined;
}
