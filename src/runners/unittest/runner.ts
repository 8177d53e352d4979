import path from "node:path";
import { readText } from "../../base/files.ts";
import { unittestWriter } from "../../languages/python/canary.ts";
import { environmentOf, pythonByHand } from "../common/python.ts";
import { cannot, type Runner } from "../runner.ts";
import { testFilesOf } from "./arguments.ts";
import { unittestSuites } from "./detect.ts";
import { passedIn } from "./output.ts";
import { planOnUnittest, REVERSE, TWICE } from "./plan.ts";

const versions: Runner["versions"] = ({ root, suite }) => {
  const environment = environmentOf(root, suite);
  const settings = environment && readText(path.join(environment, "pyvenv.cfg"));
  return { python: /^version(?:_info)? = (\d+\.\d+\.\d+)/m.exec(settings ?? "")?.[1] };
};

export const unittest: Runner = {
  plan: async (request) => planOnUnittest(request, ["-m", "unittest"]),
  byHand: { start: (folder) => `${pythonByHand(folder)} -m unittest`, passed: passedIn },
  versions,

  detect: unittestSuites,

  testFiles: testFilesOf,
  optionSyntax: null,
  steering: () => ["{site,user}customize.py", "*.pth", ".coveragerc", "run{,_}tests.py"],

  canary: unittestWriter,
  reorder: () => ({ args: [REVERSE] }),
  repeat: { how: "when run twice in one process", args: [TWICE] },
  startsAlone: 4,

  ...cannot(
    "standby",
    "downloads",
    "inPackages",
    "warnings",
    "settings",
    "frozenBy",
    "build",
    "manifests",
    "inlineTests",
  ),
  ...cannot("snapshots", "waitsMs"),
};
