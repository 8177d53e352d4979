import { expect, test } from "vitest";
import { detectIn } from "../suites/detected.ts";

const NODE_TEST = 'import test from "node:test";';
const PYTEST = "def test_a(): pass";

const detect = (files) => detectIn(files).suites;

test("Playwright is found by its script or its config, and its tests are no other runner's", () => {
  const scripts = { "pretest:e2e": "vite build", "test:e2e": "playwright test -c e2e --project wide --ui" };
  const spec = 'import { test } from "@playwright/test";';
  expect(
    detect({
      "package.json": { scripts, devDependencies: { vitest: "4" } },
      "e2e/playwright.config.ts": "",
      "e2e/buy.spec.ts": spec,
      "admin/playwright.config.js": "",
      "examples/a/playwright.config.js": "",
    }),
  ).toEqual({
    e2e: { runner: "playwright", args: ["-c", "e2e", "--project", "wide"], setup: "vite build" },
    admin: { runner: "playwright", cwd: "admin" },
  });
});

const vitestPackage = (name, more = {}) => ({ name, scripts: { test: "vitest", build: "tsc" }, ...more });

test.for([
  ["node:test files with no manifest", { "sum.test.js": NODE_TEST }, { unit: { runner: "node" } }],
  [
    "node:test files that Node would not find, beside a broken manifest",
    { "package.json": "{", "tests/sum.js": NODE_TEST },
    { unit: { runner: "node", args: ["tests/*.js"] } },
  ],
  [
    "old tap",
    { "package.json": { scripts: { test: "tap test/*.js" }, devDependencies: { tap: "~0.4.0" } } },
    { unit: { runner: "tap", command: "tap --tap test/*.js" } },
  ],
  [
    "tests of a package's own build",
    { "package.json": vitestPackage("a", { main: "dist/index.js" }), "test/a.test.js": 'import "../dist/index.js"' },
    { unit: { runner: "vitest", setup: "npm run build" } },
  ],
  [
    "a pnpm workspace, where one package imports another's build",
    {
      "package.json": { scripts: { test: "pnpm -r test" } },
      "pnpm-workspace.yaml": "packages: ['packages/*', '!packages/old']",
      "packages/app/package.json": vitestPackage("app", { dependencies: { lib: "workspace:*" } }),
      "packages/app/a.test.ts": "",
      "packages/app/e2e/playwright.config.ts": "",
      "packages/lib/package.json": vitestPackage("lib", { exports: { ".": { import: "./dist/index.js" } } }),
      "packages/lib/src/a.test.ts": 'import "./a.ts"',
      "packages/old/package.json": vitestPackage("old"),
      "packages/old/a.test.ts": "",
      "packages/untested/package.json": vitestPackage("untested"),
    },
    {
      app: { runner: "vitest", cwd: "packages/app", setup: "npm --prefix ../lib run build" },
      lib: { runner: "vitest", cwd: "packages/lib" },
      e2e: { runner: "playwright", cwd: "packages/app/e2e", setup: "npm --prefix ../../lib run build" },
    },
  ],
  ...[
    { "test/a.test.js": "/** @jest-environment ./dist */" },
    { "test/a.test.js": 'spawn(path.resolve(__dirname, "../dist/cli.js"))' },
    { "jest.config.js": 'config.setupFilesAfterEnv = ["<rootDir>/dist"]' },
    { "turbo.json": '{ "tasks": { "test": { "dependsOn": ["build"] } } } // generates source' },
    { "nx.json": { targetDefaults: { test: { dependsOn: ["build"] } } } },
  ].map((files) => [
    `a build that is needed but not imported: ${JSON.stringify(files)}`,
    { "package.json": vitestPackage("a", { main: "dist/index.js" }), "test/a.test.js": "", ...files },
    { unit: { runner: "vitest", setup: "npm run build" } },
  ]),
  ...[
    ["test/a.test.js", "..", "npm run build"],
    ["test/deep/a.test.js", "../../", "npm run build"],
    ["a.test.js", "./", "npm run build"],
    ["src/__tests__/a.test.js", "..", undefined],
  ].map(([file, wanted, setup]) => [
    `${file}, which imports ${wanted}`,
    { "package.json": vitestPackage("a", { main: "dist/index.js" }), [file]: `import "${wanted}"` },
    { unit: { runner: "vitest", setup } },
  ]),
  ...[
    [{ test: "playwright test", "test:unit": "vitest" }, {}],
    [
      { test: "eslint . && playwright test", "test:jsdom": "eslint . && vitest" },
      { eslint: { runner: "command", command: "eslint ." } },
    ],
  ].map(([scripts, more]) => [
    `unit tests beside a test script that runs only browser tests: ${scripts.test}`,
    { "package.json": { scripts }, "playwright.config.ts": "", "src/a.spec.ts": "" },
    { ...more, e2e: { runner: "playwright" }, unit: { runner: "vitest" } },
  ]),
  [
    "a build that the tests do not need",
    {
      "package.json": vitestPackage("a", { main: "dist/index.js" }),
      "vite.config.js": 'export default { build: { outDir: "./dist" }, test: { exclude: ["./dist"] } }',
      "turbo.json": { tasks: { test: { dependsOn: ["^build"] } } },
      "test/a.test.js": 'import "../src/a.js"',
    },
    { unit: { runner: "vitest" } },
  ],
  ...[
    ['alias: { a: path.resolve(__dirname, "src") }', undefined],
    [
      'alias: [{ find: /^a$/, replacement: resolve("./src/index.ts") }, { find: "a/x", replacement: "./x.ts" }]',
      undefined,
    ],
    ['alias: [{ find: /^a$/, replacement: resolve("./src/index.ts") }]', "npm run build"],
    ['alias: { a: resolve("dist/src"), b: "./src" }', "npm run build"],
    ['alias: {\n// a: "./src"\n}', "npm run build"],
  ].map(([config, setup]) => [
    `a package that imports itself, with ${JSON.stringify(config)}`,
    {
      "package.json": vitestPackage("a", { main: "dist/index.js" }),
      "vitest.config.js": config,
      "test/a.test.js": 'import "a"; import "a/x";',
    },
    { unit: { runner: "vitest", setup } },
  ]),
  ...[
    [{}, "npm run build"],
    [{ scripts: { test: "jest", build: "preconstruct build", postinstall: "preconstruct dev" } }, "preconstruct dev"],
    [{ jest: { moduleNameMapper: { "^@our/(.*)$": "<rootDir>/packages/$1/src" } } }, undefined],
    [{ jest: { moduleNameMapper: { "^@our/lib$": "<rootDir>/packages/lib/src" } } }, "npm run build"],
  ].map(([root, setup]) => [
    `packages that only the root builds, with ${JSON.stringify(root)}`,
    {
      "package.json": { workspaces: ["packages/*"], scripts: { test: "jest", build: "rollup -c" }, ...root },
      "packages/app/package.json": { dependencies: { "@our/lib": "*", settings: "*" } },
      "packages/app/a.test.js": "",
      "packages/lib/package.json": { name: "@our/lib", exports: { ".": "./dist/a.js", "./b": "./dist/b.js" } },
      "packages/settings/package.json": { name: "settings", main: "index.js" },
    },
    { unit: { runner: "jest", setup } },
  ]),
  [
    "a package that runs its tests in two ways",
    {
      "api/package.json": {
        scripts: { test: "pnpm test:edge && pnpm test:node", "test:edge": "jest --env=edge", "test:node": "jest" },
      },
      "api/a.test.js": "",
    },
    { "api-edge": { runner: "jest", cwd: "api", args: ["--env=edge"] }, "api-node": { runner: "jest", cwd: "api" } },
  ],
  [
    "a monorepo whose root runs the packages that share its runner",
    {
      "package.json": { workspaces: ["packages/*"], scripts: { test: "vitest run" } },
      "vitest.config.ts": "export default { test: { projects: ['packages/a'] } }",
      "packages/a/package.json": vitestPackage("a"),
      "packages/a/a.test.ts": "",
      "packages/b/package.json": { scripts: { test: "jest" } },
      "packages/b/b.test.js": "",
    },
    { unit: { runner: "vitest" }, b: { runner: "jest", cwd: "packages/b" } },
  ],
  [
    "Python projects, one in the src layout, and a fixture that is none",
    {
      "pyproject.toml": "[project]",
      "src/stats/__init__.py": "",
      "tests/test_a.py": PYTEST,
      "tests/fixtures/demo/setup.py": "",
      "tests/fixtures/demo/test_a.py": PYTEST,
      "services/api/pyproject.toml": "[tool.pytest.ini_options]",
      "services/api/test_b.py": PYTEST,
    },
    {
      python: { runner: "pytest", args: ["--ignore=services/api"], env: { PYTHONPATH: "src" } },
      api: { runner: "pytest", cwd: "services/api" },
    },
  ],
  ["nothing", { "README.md": "", "scripts/test_connection.py": "print(1)" }, {}],
])("%s", ([, files, suites]) => {
  expect(detect(files)).toEqual(suites);
});

test.for([
  ["ts-scripts test", [expect.stringMatching(/exit code of `ts-scripts test`.*specs: {"runner":"vitest"}$/)]],
  ["eslint . && node scripts/test.js", [expect.stringContaining("exit code of `node scripts/test.js`, so")]],
  ["vitest run && size-limit", []],
  ["eslint .", []],
])("a suite is advised only where `%s` may hide the runner", ([script, advice]) => {
  const files = { "package.json": { scripts: { test: script }, devDependencies: { vitest: "4" } }, "a.spec.ts": "" };
  expect(detectIn(files).advice).toEqual(advice);
});
