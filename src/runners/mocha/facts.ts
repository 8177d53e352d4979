import type { RunnerFacts } from "../facts.ts";

export const mocha: RunnerFacts = {
  rank: 35,
  tells: "tests",
  needs: [],
  updateWords: { mocha: "--update" },
  steeringVariables: ["MOCHA_(OPTIONS|WORKER_ID)"],
  manifestKeys: ["mocha"],
  environment: "node",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  // Every file is loaded in each run, and any of them may set up what the others use.
  isTraceable: true,
  isolatesFiles: false,
  // ts-node checks types.
  checksSource: true,
  unnamedTests: null,
};
