import fs from "node:fs";
import path from "node:path";
import { makeProject } from "../support/project.ts";

export const TEST = "test/button.test.js";

export const testFile = (body, module = "button", names = "label") =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { ${names} } from "../src/${module}.js";\n${body}\n`;

export const configOf = (agent = {}, contract = {}) =>
  JSON.stringify({ suites: { unit: { runner: "node" } }, agent, contract });

/** The product says "Add to cart" now, and its test still expects "Buy". */
export const SHOP = {
  "package.json": '{"type":"module"}',
  "fairgreen.yaml": configOf(),
  "src/button.js": 'export const label = () => "Add to cart";\n',
  [TEST]: testFile('test("label", () => {\n  assert.equal(label(), "Buy");\n});'),
};

let patches = 0;

/** Saves these changes as a patch, and leaves the project as it was. */
export function patchOf(project, changes, respell = (text) => text) {
  const tree = () => {
    project.git("add", "-A");
    return project.git("write-tree").trim();
  };
  const old = Object.keys(changes).map((file) => [
    file,
    project.exists(file) ? fs.readFileSync(path.join(project.root, file)) : null,
  ]);
  const before = tree();
  project.write(changes);
  const file = path.join(project.scratch, `${++patches}.patch`);
  fs.writeFileSync(file, respell(project.git("diff", "--binary", before, tree())));
  project.write(Object.fromEntries(old));
  project.git("reset", "-q");
  return file;
}

export const edit = (project, file, from, to) => ({ [file]: project.read(file).replace(from, to) });

/** A red project whose first cluster has this label. */
export async function triaged(files, label = "maintenance") {
  const project = makeProject({ ...SHOP, ...files });
  const cluster = (await project.json("run")).clusters[0].id;
  await project.json("triage", cluster, label);
  return { project, cluster, start: (...args) => project.json("heal", "start", cluster, ...args) };
}
