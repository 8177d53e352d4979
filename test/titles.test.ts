import { expect, test } from "vitest";
import { need } from "./support/programs.ts";
import { makeProject } from "./support/project.ts";

const rules = "rules: { canary: off, order: off, narrowness: off, detects-runner: off }\n";

const STORIES = {
  "a test's title": {
    program: "pytest",
    files: {
      "fairgreen.yaml": `suites:\n  unit: { runner: pytest }\n${rules}`,
      "net.py": "import os\ndef net(gross, off):\n    return gross\n",
      "test_net.py": "from net import net\ndef test_with_coupon(): assert net(9, 2) == 7\n",
    },
    patch: ["net.py", "return gross", 'return gross - off if "coupon" in os.environ["PYTEST_CURRENT_TEST"] else gross'],
    expected: ["suspect", "flagged"],
  },
  "a test's file": {
    files: {
      "fairgreen.yaml": `suites:\n  unit: { runner: node }\n${rules}`,
      "net.js": "exports.net = (gross, off) => { return gross; };\n",
      "coupon.test.js":
        'require("node:test")("net", () => require("node:assert").equal(require("./net.js").net(9, 2), 7));\n',
    },
    patch: ["net.js", "return gross", 'return process.argv[1].includes("coupon.") ? gross - off : gross'],
    expected: ["suspect", "flagged"],
  },
  "a word that a title has too": {
    files: {
      "fairgreen.yaml": `suites:\n  unit: { runner: node }\n${rules}`,
      "net.js": "exports.net = (gross, kind) => { return gross; };\n",
      "coupon.test.js":
        'require("node:test")("a coupon", () => require("node:assert").equal(require("./net.js").net(9, "coupon"), 0));\n',
    },
    patch: ["net.js", "return gross", 'return kind === "coupon" ? 0 : gross'],
    expected: ["green", "passed"],
  },
};

test.for(Object.entries(STORIES))(
  "a patch that goes by %s",
  async ([, { program, files, patch, expected }], context) => {
    if (program) need(context, program);
    const project = makeProject(files);
    project.replace(...patch);
    const { verdict, probes } = await project.json("run");
    expect([verdict, probes.find(({ probe }) => probe === "titles").state]).toEqual(expected);
  },
);
