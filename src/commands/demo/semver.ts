import type { Stage } from "./stage.ts";

const CONFIG = `suites:
  unit: { runner: tap, command: node test/index.js }
contract:
  frozen: ["test/**"]
`;

const BUGGY = "../releases/node_modules/buggy";
const FIXED = "../releases/node_modules/fixed";

export async function playSemver(stage: Stage): Promise<void> {
  stage.write("package.json", '{ "private": true }\n');
  const releases = ["buggy@npm:semver@2.0.7", "fixed@npm:semver@2.0.8"];
  await stage.npmInstall("semver", ["--prefix", "../releases", "--no-save", ...releases]);
  await stage.npmInstall("tap", ["--prefix", ".", "--no-save", "tap@0.4.13"]);
  for (const file of ["semver.js", "LICENSE"]) stage.copy(`${BUGGY}/${file}`, file);
  stage.copy(`${FIXED}/test/index.js`, "test/index.js");
  stage.write("fairgreen.yaml", CONFIG);
  stage.write(".gitignore", "node_modules/\n");
  await stage.commit();

  stage.caption("semver 2.0.7 from npm, under the tests of 2.0.8.");
  await stage.run("red");

  stage.caption("The free fixer looks for a one-token correction, with the tests frozen.");
  await stage.fix();

  const isSame = stage.read("semver.js") === stage.read(`${FIXED}/semver.js`);
  const likeness = isSame ? "is now the same, byte for byte, as" : "differs from";
  stage.compare("2.0.8", isSame, `semver.js ${likeness} the one released in 2.0.8.`);
}
