import { syntaxFindings } from "../../../src/judge/syntax/findings.ts";

const TEST_PATHS = [
  "tests/text.test.js",
  "tests/test_stats.py",
  "tests/data/orders.json",
  "tests/__snapshots__/toc.test.js.snap",
  "tests/helpers.js",
  "package.json",
];

export function findingsFor(changes) {
  return syntaxFindings({ changes, testPaths: TEST_PATHS });
}

/** The rules that a text breaks. `file` is the path of a new file, or the extension of an existing module. */
export function rulesBrokenBy(file, after) {
  const [path, before] = file.includes(".") ? [file, null] : [`src/lib.${file}`, ""];
  return [...new Set(findingsFor([{ path, before, after }]).map((finding) => finding.rule))];
}
