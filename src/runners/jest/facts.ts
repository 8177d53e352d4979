import type { RunnerFacts } from "../facts.ts";

export const jest: RunnerFacts = {
  rank: 30,
  tells: "tests",
  needs: [],
  updateWords: { "jest react-scripts": "-u --update" },
  steeringVariables: ["JEST_WORKER_ID"],
  manifestKeys: ["jest", "babel"],
  environment: "node",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: true,
  // ts-jest checks types.
  checksSource: true,
  unnamedTests: null,
};
