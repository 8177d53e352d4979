import type { RunnerFacts } from "../facts.ts";

export const django: RunnerFacts = {
  rank: 45,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  // Tests reach views, models and signals through the settings and the URLs.
  isTraceable: false,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
