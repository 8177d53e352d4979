import { expect, test } from "vitest";
import { belongsToTests, needsPytest } from "../../src/runners/common/python-tests.ts";
import { testFilesOf } from "../../src/runners/unittest/arguments.ts";
import { passedIn } from "../../src/runners/unittest/runner.ts";
import { detect } from "../../src/suites/detect.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

const CASE = "import unittest\nclass Sum(unittest.TestCase):\n    def test_sum(self): pass\n";
const DJANGO_CASE = "from django.test import TestCase\nclass Sum(TestCase):\n    def test_sum(self): pass\n";
const PLAIN = "def test_sum():\n    assert 1\n";
const FILTERS = 'def test_odd(value):\n    """Whether it is odd."""\n    return value % 2 == 1\n';
const MANAGE = 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")\nimport django';
const PACKAGE = { "tests/__init__.py": "", "tests/test_a.py": CASE };
const APP = { "manage.py": MANAGE, "shop/__init__.py": "", "shop/tests.py": DJANGO_CASE };

function suitesWith(installed, files) {
  const root = scratchFolder();
  writeFiles(root, { ".venv/pyvenv.cfg": "", [`.venv/bin/${installed}`]: "" });
  return detect({ root, paths: Object.keys(files), read: (file) => files[file] }).suites;
}

test.each([
  ["only unittest", "pip", PACKAGE, { runner: "unittest" }],
  ["pytest stays where it is installed", "pytest", PACKAGE, { runner: "pytest" }],
  ["a plain function needs pytest", "pip", { ...PACKAGE, "tests/test_b.py": PLAIN }, { runner: "pytest" }],
  ["so does a conftest.py", "pip", { ...PACKAGE, "conftest.py": "" }, { runner: "pytest" }],
  [
    "tests that are no package, beside src",
    "pip",
    { "tests/test_a.py": CASE, "src/sum.py": "" },
    { runner: "unittest", args: ["discover", "-s", "tests"], env: { PYTHONPATH: "src" } },
  ],
  ["another naming", "pip", { "a_test.py": CASE }, { runner: "unittest", args: ["discover", "-p", "*_test.py"] }],
  ["a lone tests.py, which pytest would not find", "pytest", { "tests.py": CASE }, { runner: "unittest" }],
  ["a tests.py beside the others", "pytest", { ...PACKAGE, "tests.py": CASE }, { runner: "unittest" }],
  ["a tests.py of plain functions", "pytest", { "tests.py": PLAIN }, { runner: "pytest", args: ["tests.py"] }],
  ["a tests.py of the product", "pytest", { ...PACKAGE, "tests.py": FILTERS }, { runner: "pytest" }],
  [
    "what tox runs",
    "pip",
    { ...PACKAGE, "tox.ini": "[testenv]\ncommands =\n  coverage run -m unittest -v {posargs:tests.suite}\n" },
    { runner: "unittest", args: ["tests.suite"] },
  ],
  [
    "tasks that disagree",
    "pip",
    { ...PACKAGE, Makefile: "a:\n\tpython -m unittest one\nb:\n\tpython -m unittest two\n" },
    { runner: "unittest" },
  ],
  ["manage.py", "pytest", APP, { runner: "django" }],
  [
    "manage.py in a folder",
    "pip",
    Object.fromEntries(Object.entries(APP).map(([file, text]) => [`web/${file}`, text])),
    { runner: "django", cwd: "web" },
  ],
  [
    "what make gives Django",
    "pip",
    { ...APP, Makefile: "test:\n\t./manage.py test --settings=site.ci --parallel 2 -v 2\n" },
    { runner: "django", args: ["--settings=site.ci", "--parallel", "2"] },
  ],
  [
    "pytest with Django's settings",
    "pytest",
    { ...APP, "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = site.settings\npython_files = tests.py" },
    { runner: "pytest" },
  ],
  ["plain tests beside Django", "pytest", { "manage.py": MANAGE, "tests/test_a.py": CASE }, { runner: "pytest" }],
  ["the manage.py of a demo", "pip", { ...PACKAGE, "demo/manage.py": MANAGE }, { runner: "unittest" }],
  [
    "a library's own script",
    "pytest",
    { ...PACKAGE, "runtests.py": "from django.core.management import execute_from_command_line" },
    { runner: "django", command: "python3 runtests.py" },
  ],
  [
    "a library's settings",
    "pip",
    { ...PACKAGE, "tests/settings.py": "INSTALLED_APPS = []" },
    { runner: "django", env: { DJANGO_SETTINGS_MODULE: "tests.settings" } },
  ],
])("%s", (_, installed, files, suite) => {
  expect(suitesWith(installed, files)).toEqual({ python: suite });
});

test("each folder that discovery cannot reach gets a suite, and a product's tests.py none", () => {
  expect(suitesWith("pip", { "tests/e2e/test_a.py": CASE, "tests/unit/test_b.py": CASE })).toEqual({
    python: { runner: "unittest", args: ["discover", "-s", "tests/e2e"] },
    "python-unit": { runner: "unittest", args: ["discover", "-s", "tests/unit"] },
  });
  expect(suitesWith("pip", { "jinja/tests.py": FILTERS })).toEqual({});
});

test.each([
  ["a/tests.py", CASE, true],
  ["a/tests.py", "from django.test import TestCase\n\n# Create your tests here.\n", true],
  ["a/tests.py", "from .checks import *\n", true],
  ["a/tests.py", FILTERS, false],
  ["a/testing.py", "class AsyncTestCase(unittest.TestCase):\n    def setUp(self): pass\n", false],
  ["a/tester.py", "class Link:\n    def test_connection(self): pass\n", false],
  ["a/testrunner.py", "class Runner(DiscoverRunner): pass\n", true],
])("%s with %j belongs to the tests: %s", (file, text, expected) => {
  expect(belongsToTests(file, text)).toBe(expected);
});

test.each([
  [CASE, false],
  [`${CASE}def test_helper(x): pass\ntest_helper(1)\n`, false],
  [`${CASE}class TestMixin:\n    def test_a(self): pass\n`, false],
  [`${CASE}class TestMore:\n    def test_a(self): pass\n`, true],
  [CASE + PLAIN, true],
  [`import pytest\n${CASE}`, true],
])("%j needs pytest: %s", (text, expected) => {
  expect(needsPytest(text)).toBe(expected);
});

test.each([
  [[], ["**/test*.py"]],
  [["discover", "-s", "spec", "--pattern=*_spec.py"], ["spec/**/*_spec.py"]],
  [["discover", "tests", "*.py"], ["tests/**/*.py"]],
  [["discover", "-p", "*.py"], ["**/*test*.py"]],
  [
    ["-k", "slow", "shop", "shop.unittests.Cart.test_total"],
    ["**/test*.py", "shop/unittests.py"],
  ],
])("the test files of %j", (args, globs) => {
  expect(testFilesOf({ cwd: ".", args })).toEqual(globs);
});

test.each([
  ["..s.x\n-----\nRan 5 tests in 0.1s\n\nOK (skipped=1, expected failures=1)\n", [3]],
  [".hello\n.s\n-----\nRan 3 tests in 0.1s\n\nOK (skipped=1)\n", [2]],
  ["s..\n-----\nRan 2 tests in 0.1s\n\nOK (skipped=1)\n", [2]],
  [".FF\n=====\nRan 2 tests in 0.1s\n\nFAILED (failures=2)\n", [1]],
  ["Traceback", []],
])("the passes in %j", (output, passed) => {
  expect(passedIn(output)).toEqual(passed);
});
