import type { RunnerFacts } from "../facts.ts";

export const pytest: RunnerFacts = {
  rank: 50,
  tells: "tests",
  needs: [],
  updateWords: { "tox nox": "--update" },
  steeringVariables: ["PYTEST_(ADDOPTS|PLUGINS|CURRENT_TEST)"],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
