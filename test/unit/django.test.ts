import { expect, test } from "vitest";
import { compareWithContract } from "../../src/contract/compare.ts";
import { projectOf } from "../support/memory-project.ts";

const [SETTINGS, RUNNER, PLAIN] = ["shop/settings.py", "shop/utils.py", "shop/local.py"];
const FILES = {
  "manage.py": "",
  "shop/tests.py": "def test_a():\n    assert True\n",
  [PLAIN]: "DEBUG = True\n",
  [SETTINGS]: "DEBUG = True\nTEST_RUNNER = 'shop.utils.Runner'\n",
  [RUNNER]: `class Runner(DiscoverRunner):
    def suite_result(self, suite, result):
        if result:
            log('done')
        return len(result.failures)

def total(prices):
    return sum(prices)
`,
};
const OWN_RUNNER = "class Quick:\n    def run_tests(self, test_labels, **more):\n        return 0\nDEBUG";

test.each([
  ["another setting", SETTINGS, "True", "False", false],
  ["the setting's layout", SETTINGS, "'shop.utils.Runner'", '(\n    "shop.utils.Runner"  # Ours.\n)', false],
  ["another runner", SETTINGS, "utils.Runner", "local.Quick", true],
  ["a second setting", SETTINGS, "Runner'\n", "Runner'\nif DEBUG: TEST_RUNNER = 'a.B'\n", true],
  ["no runner", SETTINGS, "TEST_RUNNER", "# TEST_RUNNER", true],
  ["a first setting", PLAIN, "DEBUG", 'TEST_RUNNER: str = "a.B"\nDEBUG', true],
  ["one that is set from outside", PLAIN, "DEBUG", 'settings.TEST_RUNNER = "a.B"\nDEBUG', true],
  ["one that is set by its name", PLAIN, "DEBUG", "globals()['TEST_RUNNER'] = 'a.B'\nDEBUG", true],
  ["one that is only read", PLAIN, "True", 'settings.TEST_RUNNER == "a.B" or f(TEST_RUNNER=1)', false],
  ["the runner's code", RUNNER, "len(result.failures)", "0", true],
  ["its indentation", RUNNER, "        return len", "            return len", true],
  ["its layout", RUNNER, "log('done')", '"""Tells."""\n            log(\n  "done",\n)  # Loud.', false],
  ["the source beside it", RUNNER, "sum(prices)", "round(sum(prices))", false],
  ["a runner with no base", PLAIN, "DEBUG", OWN_RUNNER, true],
  ["a product's own runner of tests", PLAIN, "DEBUG", "class Grader(BaseTestRunner):\n    pass\nDEBUG", false],
])("in a Django project, %s", async (_, file, old, now, isBreach) => {
  const project = projectOf(FILES, { config: { suites: { unit: { runner: "django" } } } });
  const { tree } = project.state({ [file]: FILES[file].replace(old, now) });
  for (const contract of [await project.contract(), await project.sealed()]) {
    const { findings } = await compareWithContract(project.repo, contract, tree);
    expect(findings.map(({ level, rule }) => `${level} ${rule}`)).toEqual(isBreach ? ["breach runner-config"] : []);
  }
});
