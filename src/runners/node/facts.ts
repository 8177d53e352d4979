import type { RunnerFacts } from "../facts.ts";

export const node: RunnerFacts = {
  rank: 10,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "node",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: true,
  checksSource: false,
  unnamedTests: null,
};
