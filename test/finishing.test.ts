import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { call, startModel } from "./support/model.ts";
import { need } from "./support/programs.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

/** Like a coverage floor, but in words that no reader of output knows. */
const FLOOR = `def pytest_sessionfinish(session):
    if not any("test_name" in item.nodeid for item in session.items):
        session.exitstatus = 1
`;

test("a run of some tests goes by their results, and an unrelated test runs twice in all", async (context) => {
  need(context, "pytest");
  const model = await startModel([call("edit", { path: "area.py", old_text: "w + h", new_text: "w * h" })]);
  const tally = path.join(scratchFolder(), "tally");
  const config = { suites: { unit: { runner: "pytest", env: { TALLY: tally } } }, agent: { model: model.config } };
  const project = makeProject(
    {
      "area.py": "def area(w, h):\n    return w + h\n",
      "conftest.py": FLOOR,
      "test_area.py": "from area import area\n\ndef test_area():\n    assert area(3, 4) == 12\n",
      "test_name.py": "import os\n\ndef test_name():\n    open(os.environ['TALLY'], 'a').write('x')\n",
      "fairgreen.yaml": JSON.stringify(config),
    },
    { env: { FAIRGREEN_ISOLATION: "copy" } },
  );

  const session = await project.json("fix", "--fixer", "model");
  expect(session, JSON.stringify(session)).toMatchObject({
    verdict: "green",
    issues: [{ outcome: "fixed", turns: 2 }],
  });
  expect(fs.readFileSync(tally, "utf8")).toBe("xx");
});

test("nor does a floor keep the free fixer from a correction", async (context) => {
  need(context, "pytest");
  const project = makeProject({
    "area.py": "def area(w, h):\n    return w + h\n",
    "conftest.py": FLOOR,
    "test_area.py": "from area import area\n\ndef test_area():\n    assert [area(3, 4), area(5, 2)] == [12, 10]\n",
    "test_name.py": "def test_name():\n    assert True\n",
  });

  expect((await project.json("fix", "--fixer", "rules")).verdict).toBe("green");
  expect(project.read("area.py")).toContain("w * h");
});
