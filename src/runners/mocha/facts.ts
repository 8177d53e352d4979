import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const mocha: RunnerFacts = {
  ...STARTED_HERE,
  rank: 35,
  updateWords: { mocha: "--update" },
  steeringVariables: ["MOCHA_(OPTIONS|WORKER_ID)"],
  manifestKeys: ["mocha"],
  environment: "node",
  goesOn: "to-its-end",
  isTraceable: true,
  // Every file is loaded in each run, and any of them may set up what the others use.
  isolatesFiles: false,
  // ts-node checks types.
  checksSource: true,
};
