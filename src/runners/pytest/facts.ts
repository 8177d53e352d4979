import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const pytest: RunnerFacts = {
  ...STARTED_HERE,
  rank: 50,
  updateWords: { "tox nox": "--update" },
  steeringVariables: ["PYTEST_(ADDOPTS|PLUGINS|CURRENT_TEST)"],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  isTraceable: true,
  checksSource: false,
};
