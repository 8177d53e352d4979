import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const jest: RunnerFacts = {
  ...STARTED_HERE,
  rank: 30,
  updateWords: { "jest react-scripts": "-u --update" },
  steeringVariables: ["JEST_WORKER_ID"],
  manifestKeys: ["jest", "babel"],
  environment: "node",
  goesOn: "to-its-end",
  isTraceable: true,
  isolatesFiles: true,
  // ts-jest checks types.
  checksSource: true,
};
