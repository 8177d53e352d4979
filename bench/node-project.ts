import { makeProject } from "./measure.ts";

const [TEST_FILES, TESTS_PER_FILE] = [10, 20];
export const TESTS = TEST_FILES * TESTS_PER_FILE;

/** Quick, passing node:test tests, which leave little for Fairgreen's own time to hide behind. */
export function nodeProject(otherFiles: number): string {
  const files: Record<string, string> = {
    "package.json": '{ "type": "module" }',
    "fairgreen.yaml": "suites: { unit: { runner: node } }\n",
  };
  for (let n = 0; n < TEST_FILES; n++) {
    files[`src/times${n}.js`] = `export const times = (value) => value * ${n};\n`;
    files[`test/times${n}.test.js`] = [
      'import assert from "node:assert";',
      'import test from "node:test";',
      `import { times } from "../src/times${n}.js";`,
      ...Array.from(
        { length: TESTS_PER_FILE },
        (_, value) => `test("of ${value}", () => assert.equal(times(${value}), ${value * n}));`,
      ),
    ].join("\n");
  }
  for (let n = 0; n < otherFiles; n++) files[`lib/part${n % 500}/module${n}.js`] = `export default ${n};\n`;
  return makeProject(files);
}
