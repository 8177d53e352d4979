const MAX_PATTERN_LENGTH = 200;

/**
 * A search pattern as a test, if it is plain enough to mean the same in every dialect and to run in linear time:
 * words, `.`, anchors, alternatives, and `.*` at either end.
 */
export function plainSearch(pattern: string, { fixed = false, anyCase = false } = {}): RegExp | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH || pattern.includes("\uFFFF")) return undefined;
  const flags = anyCase ? "im" : "m";
  if (fixed) return new RegExp(pattern.replace(/[^\w\s]/g, "\\$&"), flags);
  const source = pattern.replaceAll("\\|", "|").replace(/^\^?\.\*|\.\*\$?$/g, "");
  return /^([^\\*+?()[\]{}]|\\[./b-])*$/.test(source) ? new RegExp(source, flags) : undefined;
}
