import { nodeTests } from "./median.ts";
import { call, say } from "./model.ts";

const wrong = (n) => `export const scale${n} = (value) => value;\n`;
export const right = (n) => `export const scale${n} = (value) => value * ${n + 1};\n`;

export const bugNumbers = (count) => Array.from({ length: count }, (_, at) => at + 1);

export const bugFiles = (n) => ({
  [`src/scale${n}.js`]: wrong(n),
  [`test/scale${n}.test.js`]: nodeTests(`import { scale${n} } from "../src/scale${n}.js";`, {
    [`bug-${n}-shows`]: `assert.equal(scale${n}(10), ${10 * (n + 1)})`,
  }),
});

/** A node:test project with unrelated bugs, each in a file of its own. `config` becomes fairgreen.yaml. */
export const bugsProject = (count, config) => ({
  "package.json": JSON.stringify({ name: "scales", type: "module", scripts: { test: "node --test" } }),
  // The probes would take most of these tests' time.
  "fairgreen.yaml": JSON.stringify({ rules: { canary: "off", order: "off", narrowness: "off" }, ...config }),
  ...Object.assign({}, ...bugNumbers(count).map(bugFiles)),
});

export const bugOf = ({ text }) => Number(/bug-(\d+)-shows/.exec(text)[1]);

/** The model's step for a request: the edit that mends its bug, and then no more. */
export function mend(request) {
  const n = bugOf(request);
  if (request.body.messages.some(({ role }) => role === "tool")) return say("Done.");
  return call("edit", { path: `src/scale${n}.js`, old_text: wrong(n), new_text: right(n) });
}
