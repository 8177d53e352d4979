import fs from "node:fs";
import path from "node:path";
import { environmentOf, installedVersion, pythonByHand } from "../common/python.ts";
import { amending, type RunPlan, type RunRequest, standIn } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { planOnUnittest } from "../unittest/plan.ts";
import { unittest } from "../unittest/runner.ts";
import { djangoSuites } from "./detect.ts";
import { RUNNER_CHOICE } from "./runner-keys.ts";
import { testSettings } from "./settings.ts";

const NOT_INSTALLED = "Django is not installed for the Python that this suite runs in. Install the project's packages.";

const startIn = (folder: string): string[] =>
  fs.existsSync(path.join(folder, "manage.py")) ? ["manage.py", "test"] : ["-m", "django", "test"];

async function plan(request: RunRequest): Promise<RunPlan> {
  const { suite, room } = request;
  // Django would ask what to do with the test database that a stopped run left behind.
  const plan = planOnUnittest(request, [...startIn(path.join(room.hostRoot, suite.cwd)), "--noinput"]);
  return amending(plan, (report, result) => {
    if (/No module named '?django'?$/m.test(result.output) && report.firstSeenAt === null)
      return { ...report, doubt: { cause: "no-start", message: NOT_INSTALLED } };
    // Its checks of the models and the URLs come before the first test.
    const message = /^SystemCheckError: [\s\S]*/m.exec(result.output)?.[0];
    const isStopped = message && !report.complete && report.cases.length === 0;
    return isStopped ? { ...report, cases: [standIn(null, { kind: "load", message })] } : report;
  });
}

export const django: Runner = {
  ...unittest,
  plan,
  byHand: { ...unittest.byHand, start: (folder) => [pythonByHand(folder), ...startIn(folder)].join(" ") },
  versions(place) {
    const environment = environmentOf(place.root, place.suite);
    return { ...unittest.versions(place), django: environment && installedVersion(environment, "django") };
  },
  detect: djangoSuites,
  steering: (suite) => [...unittest.steering(suite), "manage.py"],
  frozenBy: testSettings,
  build: () => RUNNER_CHOICE,
  // Each start makes the database anew.
  startsAlone: 2,
};
