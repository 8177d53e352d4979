export const BUGGY = "return sorted[middle];";
export const FIXED = "return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;";

export const medianSource = (last) => `export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = Math.floor(sorted.length / 2);
  ${last}
}
`;

export const nodeTests = (imports, tests) =>
  [
    'import assert from "node:assert/strict";',
    'import test from "node:test";',
    imports,
    ...Object.entries(tests).map(([name, body]) => `test("${name}", () => { ${body}; });`),
    "",
  ].join("\n");

/** A node:test project with one test that passes and one that fails. `config` becomes fairgreen.yaml. */
export const medianProject = (config) => ({
  "package.json": JSON.stringify({ name: "stats", type: "module", scripts: { test: "node --test" } }),
  "src/median.js": medianSource(BUGGY),
  "test/median.test.js": nodeTests('import { median } from "../src/median.js";', {
    odd: "assert.equal(median([3, 1, 2]), 2)",
    even: "assert.equal(median([1, 2, 3, 4]), 2.5)",
  }),
  ...(config && { "fairgreen.yaml": JSON.stringify(config) }),
});

export const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
