import type { RunnerFacts } from "../facts.ts";

export const unittest: RunnerFacts = {
  rank: 47,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
