import { describe, expect, test } from "vitest";
import { suiteSchema } from "../../src/config/suite-schema.ts";
import { changedTestKeys } from "../../src/contract/manifests.ts";
import { refusingBareRunners, unrunSteps } from "../../src/contract/script-steps.ts";
import { detectIn } from "../suites/detected.ts";

const R = "fairgreen-runner";
const scriptsOf = (scripts) => (typeof scripts === "string" ? { test: scripts } : scripts);
const detect = (scripts, files = {}) => detectIn({ "package.json": { scripts: scriptsOf(scripts) }, ...files });
const command = (text, more = {}) => ({ runner: "command", command: text, ...more });
const jest = (more = {}) => ({ runner: "jest", ...more });
const configured = (suites) => Object.entries(suites).map(([name, suite]) => ({ ...suiteSchema.parse(suite), name }));

describe("the runner of a script", () => {
  test.for([
    ["node --test", { runner: "node" }],
    [
      "node --import tsx --test-reporter spec --test 'test/*.ts'",
      { runner: "node", args: ["--import", "tsx", "test/*.ts"] },
    ],
    ["tsx --test src/*.test.ts", { runner: "node", command: "tsx", args: ["src/*.test.ts"] }],
    [
      { test: "npm run unit -- --dir src", unit: "cross-env TZ=UTC vitest run --coverage -u" },
      { runner: "vitest", args: ["--coverage", "--dir", "src"], env: { TZ: "UTC" } },
    ],
    [
      "node --expose-gc node_modules/jest/bin/jest.js --watch -i",
      jest({ command: "node --expose-gc node_modules/jest/bin/jest.js", args: ["-i"] }),
    ],
    ["jest --watchAll false --bail 1", jest()],
    ["react-scripts test", jest({ command: "react-scripts test" })],
    ["vitest run --tagsFilter run src", { runner: "vitest", args: ["--tagsFilter", "run", "src"] }],
    ["yarn jest || exit 1", jest()],
    ["echo Testing && npx jest 2>&1 | tee log; echo done", jest()],
    ["tape 'test/**/*.js' | tap-spec", { runner: "tap", command: "tape 'test/**/*.js'" }],
    ["mocha -R spec --bail test/", { runner: "mocha", args: ["test/"] }],
    ["mocha test/**/*.js", { runner: "mocha", command: "mocha test/**/*.js" }],
    ["cd web && vitest", { runner: "vitest", cwd: "web" }],
    [{ test: 'echo "Error: no test specified" && exit 1', "test:ci": "jest --ci" }, jest()],

    // What stays as typed.
    ["jest --maxWorkers=${JOBS:-2}", jest({ command: "jest --maxWorkers=${JOBS:-2}" })],
    ["node --test $(ls test/*.js)", { runner: "node", command: 'node "$@" $(ls test/*.js)' }],
    ["N=2 && jest -w $N", jest({ command: "jest -w $N", around: `N=2 && N="$N" ${R}` })],
    ["DB=$TEST_DB jest", jest({ around: `DB=$TEST_DB ${R}` })],
    ["export DB=test && jest", jest({ around: `export DB=test && ${R}` })],
    ["set -a; . ./test.env; set +a; jest", jest({ around: `set -a; . ./test.env; set +a; ${R}` })],
    ["dotenv -e .env.test -- jest -i", jest({ args: ["-i"], around: `dotenv -e .env.test -- ${R}` })],
    ["env-cmd -f .env.test jest", jest({ around: `env-cmd -f .env.test ${R}` })],
    [
      "npx dotenvx run -f .env.test -- cross-env A=1 jest",
      jest({ around: `dotenvx run -f .env.test -- cross-env A=1 ${R}` }),
    ],
    [
      { test: "npm run with-env -- jest", "with-env": "dotenv -e ../.env --" },
      jest({ around: `dotenv -e ../.env -- ${R}` }),
    ],
    [{ test: "pnpm with-env jest", "with-env": "dotenv -e ../.env --" }, jest({ around: `dotenv -e ../.env -- ${R}` })],
    [
      { test: "dotenv -- npm run unit", preunit: "node seed.js", unit: "A=1 jest" },
      jest({ around: `dotenv -- sh -c 'node seed.js && A=1 ${R}'` }),
    ],
    [
      'firebase emulators:exec --only firestore "jest --ci" --project demo',
      jest({ around: `firebase emulators:exec --only firestore ${R} --project demo` }),
    ],
    ["sh -c 'export A=1; jest'", jest({ around: `sh -c 'export A=1; ${R}'` })],
    ["node server.js & wait-on tcp:3000 && jest", jest({ around: `node server.js & wait-on tcp:3000 && ${R}` })],
    [
      "docker compose up -d && jest; code=$?; docker compose down; exit $code",
      jest({ around: `docker compose up -d && ${R}; code=$?; docker compose down; exit $code` }),
    ],
    ["mkdir tmp && jest && rm -r tmp", jest({ around: `mkdir tmp && ${R} && rm -r tmp` })],
    [
      "cd web && . ./env.sh && vitest",
      { runner: "vitest", cwd: "web", around: `cd .. && cd web && . ./env.sh && ${R}` },
    ],
    ["c8 --100 node --test", { runner: "node", around: `c8 --100 ${R}` }],
    [
      { test: "nyc mocha", posttest: "nyc check-coverage --lines 90" },
      { runner: "mocha", around: `nyc ${R} && nyc check-coverage --lines 90` },
    ],
    [
      { pretest: "rimraf dist && npm run build", build: "tsc", test: "jest" },
      jest({ setup: "rimraf dist && npm run build" }),
    ],
    ["eslint . || true; jest", jest()],
  ])("%j", ([scripts, unit]) => {
    expect(detect(scripts).suites).toEqual({ unit });
  });
});

describe("the other steps of a script", () => {
  test.for([
    ["xo && ava && tsd", { xo: command("xo"), unit: { runner: "tap", command: "ava --tap" }, tsd: command("tsd") }],
    [
      {
        test: "pnpm lint && pnpm test:types && pnpm jest",
        lint: "oxlint src && oxfmt --check",
        "test:types": "tsgo --noEmit",
      },
      { oxlint: command("oxlint src"), oxfmt: command("oxfmt --check"), types: command("tsgo --noEmit"), unit: jest() },
    ],
    ["tsc -p . && jest", { tsc: command("tsc -p ."), unit: jest({ setup: "tsc -p ." }) }],
    ["jest && node checks/run.js", { unit: jest(), run: command("node checks/run.js") }],
    ["node checks/run.js && jest", { run: command("node checks/run.js"), unit: jest() }],
    ["jest && karma start && xo", { unit: jest(), karma: command("karma start"), xo: command("xo") }],
    [
      { test: "jest", posttest: "eslint ." },
      { unit: jest(), eslint: command("eslint .") },
    ],
    [
      { test: "run-s test:*", "test:lint": "eslint .", "test:unit": "jest" },
      { lint: command("eslint ."), unit: jest() },
    ],
    [
      { test: 'concurrently "npm:lint" "npm:unit"', lint: "eslint .", unit: "jest" },
      { lint: command("eslint ."), unit: jest() },
    ],
    [
      { test: 'pnpm run "/^test:(lint|unit)/"', "test:lint": "eslint .", "test:unit": "jest", "test:slow": "ava" },
      { lint: command("eslint ."), unit: jest() },
    ],
    [
      "export A=1 && jest && tsd",
      { unit: jest({ around: `export A=1 && ${R}` }), tsd: command("tsd", { around: `export A=1 && ${R}` }) },
    ],
    [
      { test: "c8 --100 npm run all", all: "jest && node --test" },
      { unit: jest(), "unit-node": { runner: "node" }, coverage: command("c8 --100 sh -c 'jest && node --test'") },
    ],
    ["pytest -q", { python: { runner: "pytest", command: "pytest", args: ["-q"] } }],

    // What cannot be taken apart is run as it is.
    ["make test", { make: command("make test") }],
    ["./scripts/jest.js", { jest: command("./scripts/jest.js") }],
    ["docker compose run app jest", { docker: command("docker compose run app jest") }],
    ["for v in a b; do V=$v jest; done", { test: command("for v in a b; do V=$v jest; done") }],
    ["jest --json > out.json", { jest: command("jest --json > out.json") }],
    [
      { test: "run-p --race serve unit", serve: "serve", unit: "jest" },
      { "run-p": command("run-p --race serve unit") },
    ],
    ["cd $DIR && jest", { test: command("npm run test") }],
    ["jest $npm_config_files", { test: command("npm run test") }],
    ["jest 'unclosed", { test: command("npm run test") }],
    ["npm test", { test: command("npm run test") }],
    ['echo "Error: no test specified" && exit 1', {}],
  ])("%j", ([scripts, suites]) => {
    expect(detect(scripts).suites).toEqual(suites);
  });

  test("a compiler that writes nothing is no build", () => {
    const files = { "tsconfig.json": '{ "compilerOptions": { "noEmit": true } } // checks only' };
    expect(detect("tsc && jest", files).suites).toEqual({ tsc: command("tsc"), unit: jest() });
  });

  test("where a script exists, the dependencies and the tests' imports start no runner", () => {
    const files = {
      "package.json": { scripts: { test: "./run.sh" }, devDependencies: { jest: "30" } },
      "a.test.js": "",
    };
    expect(detectIn(files).suites).toEqual({ run: command("./run.sh") });
  });

  test("a step that never ends is refused, and one that publishes is left out by name", () => {
    expect(detect("karma start --watch").refusals.karma).toMatch(/`karma start --watch`.*never ends.*runner: command/);
    const { suites, steps } = detect("jest && cat lcov.info | coveralls");
    expect(suites).toEqual({ unit: jest() });
    expect(unrunSteps(steps, configured(suites))).toMatchObject([{ text: "cat lcov.info | coveralls" }]);
  });

  test("what a workspace's root puts around its packages' tests stays around each", () => {
    const { suites } = detectIn({
      "package.json": {
        workspaces: ["packages/*"],
        scripts: { test: "npm run build && dotenv -- turbo run lint test && tsd", build: "rollup -c" },
      },
      "packages/api/package.json": { scripts: { test: "export A=1 && jest" } },
      "packages/api/a.test.js": "",
      "packages/types/package.json": { scripts: { test: "tsc --noEmit" } },
    });
    const setup = "npm --prefix ../.. run build";
    expect(suites).toEqual({
      tasks: command("turbo run lint", { setup: "npm run build", around: `dotenv -- ${R}` }),
      tsd: command("tsd", { setup: "npm run build" }),
      api: jest({
        cwd: "packages/api",
        setup,
        around: `cd ../.. && dotenv -- sh -c 'cd packages/api && export A=1 && ${R}'`,
      }),
      "types-tsc": command("tsc --noEmit", { cwd: "packages/types", setup, around: `cd ../.. && dotenv -- ${R}` }),
    });
  });

  test.for([
    ["nx run-many --targets=test:types,test:lib,build", "nx run-many --targets=test:types,build"],
    ["nx run-many -t lint,test:lib", "nx run-many -t lint"],
    ["turbo run test:lib smoke", "turbo run smoke"],
    ["turbo run build test:lib --filter smoke", null],
    ["pnpm -r test:lib", null],
    ["pnpm -r test:types", "pnpm -r test:types"],
    ["pnpm -r test:lib", "pnpm -r test:lib", { test: "true", "test:unit": "jest", "test:lib": "jest lib" }],
  ])("the packages' tests run once under `%s`, and no other task is dropped", ([test, left, other = {}]) => {
    const scripts = { "test:types": "tsc", "test:lib": "jest", build: "tsc", smoke: "./smoke.sh" };
    const { suites, steps } = detectIn({
      "package.json": { workspaces: ["packages/*"], scripts: { test } },
      "packages/api/package.json": { scripts },
      "packages/api/a.test.js": "",
      "packages/other/package.json": { scripts: other },
    });
    const api = jest({ cwd: "packages/api" });
    expect(Object.values(suites)).toEqual([...(left ? [command(left)] : []), api]);
    expect(unrunSteps(steps, configured({ whole: command(test), api }))).toEqual([]);
  });
});

describe("a config that does less than the script", () => {
  test.for([
    ["xo && jest && tsd", { unit: jest() }, ["xo", "tsd"]],
    ["xo && jest && tsd", { unit: jest(), a: command("xo"), b: command("npx tsd") }, []],
    [{ test: "npm run lint && jest", lint: "eslint ." }, { unit: jest(), lint: command("npm run lint") }, []],
    ["mocha test/", { unit: { runner: "tap", command: "mocha --reporter=tap test/" } }, []],
    ["xo && jest", { all: command("npm test") }, []],
    ["jest -c a.js && jest -c b.js", { unit: jest({ args: ["-c", "b.js"] }) }, ["jest -c a.js"]],
    ["node seed.js && jest", { unit: jest() }, ["node seed.js"]],
    [{ test: "npm run build && jest", build: "tsc" }, { unit: jest({ setup: "npm run build" }) }, []],
    ["rm -rf coverage && jest --coverage", { unit: jest() }, ["--coverage"]],
    ["c8 --100 node --test", { unit: { runner: "node" } }, ["c8"]],
  ])("%j with %j", ([scripts, suites, unrun]) => {
    expect(unrunSteps(detect(scripts).steps, configured(suites)).map(({ text }) => text)).toEqual(unrun);
  });

  test.for([
    ["dotenv -e .env.test -- jest", jest(), true],
    ["export DB=test && CI=1 jest", jest({ env: { CI: "1" } }), true],
    [". ./test.env && mocha", { runner: "tap", command: "mocha --reporter=tap" }, true],
    ["DB=$TEST_DB jest", jest({ env: { DB: "" } }), true],
    ["dotenv -e .env.test -- jest", jest({ around: R }), false],
    ["dotenv -e .env.test -- jest", jest({ command: "dotenv -e .env.test -- jest" }), false],
    ["dotenv -e .env.test -- jest", jest({ env: { DB: "test" } }), false],
    [{ pretest: "cp .env.test .env.local", test: "jest" }, jest(), true],
    ["export A=1 && . ./test.env && jest", jest({ around: `export A=1 && ${R}` }), true],
    ["dotenv -e .env.test -- jest", jest({ around: `dotenv -e .env.test -- ${R}` }), false],
    ["dotenv -e .env.test -- jest", jest({ around: `dotenv -e ci.env -- ${R}` }), false],
    ["docker compose up -d && dotenv -- jest", jest({ around: `dotenv -- ${R}` }), false],
    ["node --env-file=.env.test --test", { runner: "node" }, true],
    ["NODE_ENV=test nyc jest", jest({ env: { NODE_ENV: "test" } }), false],
    ["nyc jest", jest(), false],
    ["TZ=UTC jest", jest({ env: { TZ: "UTC" } }), false],
  ])("the script %j and the suite %j", ([script, unit, isRefused]) => {
    const [{ refusal }] = refusingBareRunners(configured({ unit }), detect(script).steps);
    expect(refusal).toEqual(
      isRefused ? expect.stringMatching(/Add this line.*(around: ".*fairgreen-runner"|args: .*env-file)/) : undefined,
    );
  });
});

test.for([
  [{ scripts: { lint: "true" } }, ["scripts.lint"]],
  [{ scripts: { "check:types": "true" } }, ["scripts.check:types"]],
  [{ scripts: { "docs:b": "true" } }, ["scripts.docs:b"]],
  [{ xo: { rules: {} } }, ["xo"]],
  [{ nyc: { lines: 0 } }, ["nyc"]],
  [{ scripts: { spell: "true" } }, ["scripts.spell"]],
  [{ scripts: { build: "tsup", docs: "typedoc" }, prettier: {}, files: ["a"], version: "2.0.0" }, []],
])("of a manifest, the change %j touches the test keys %j", ([change, keys]) => {
  const scripts = {
    test: 'npm run build && npm run lint && run-s check:* && nyc ava && pnpm run "/^(docs:a|docs:b)/"',
    lint: "xo",
    build: "tsc",
  };
  const before = { scripts: { ...scripts, "check:types": "tsd", spell: "cspell ." } };
  const after = { ...before, ...change, scripts: { ...before.scripts, ...change.scripts } };
  const suites = configured({ spell: command("npm run spell") });
  expect(changedTestKeys("package.json", JSON.stringify(before), JSON.stringify(after), suites)).toEqual(keys);
});
