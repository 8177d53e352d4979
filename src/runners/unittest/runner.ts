import { unittestWriter } from "../../languages/python/canary.ts";
import { environmentOf, pythonByHand, pythonVersion } from "../common/python.ts";
import { cannot, type Runner } from "../runner.ts";
import { testFilesOf } from "./arguments.ts";
import { unittestSuites } from "./detect.ts";
import { planOnUnittest, REVERSE, TWICE } from "./plan.ts";

/** unittest prints how many tests ran and how many did not pass. Subtests and fixtures count only among the latter. */
export function passedIn(output: string): number[] {
  const summaries = [...output.matchAll(/^Ran (\d+) tests? in [\d.]+s\s+(?:OK|FAILED|NO TESTS RAN)(.*)/gm)];
  const progress = summaries.length === 1 ? (output.match(/^[.sxuEF]+$/gm) ?? []) : [];
  return summaries.map(([, ran, others = ""]) => {
    // Where nothing was printed between its marks, the line of progress has a dot for each pass.
    const marks = progress.find((line) => line.length >= Number(ran));
    if (marks) return marks.split(".").length - 1;
    const notPassed = (others.match(/\d+/g) ?? []).reduce((sum, count) => sum + Number(count), 0);
    return Math.max(0, Number(ran) - notPassed);
  });
}

export const unittest: Runner = {
  plan: async (request) => planOnUnittest(request, ["-m", "unittest"]),
  byHand: { start: (folder) => `${pythonByHand(folder)} -m unittest`, passed: passedIn },
  versions: ({ root, suite }) => ({ python: pythonVersion(environmentOf(root, suite)) }),

  detect: unittestSuites,

  testFiles: testFilesOf,
  optionSyntax: null,
  steering: () => ["{site,user}customize.py", "*.pth", ".coveragerc", "run{,_}tests.py"],

  canary: unittestWriter,
  reorder: () => ({ args: [REVERSE] }),
  repeat: { how: "when run twice in one process", args: [TWICE] },
  startsAlone: 4,

  ...cannot("standby", "downloads", "inPackages", "warnings", "settings", "frozenBy", "build", "manifests"),
  ...cannot("inlineTests", "snapshots", "waitsMs"),
};
