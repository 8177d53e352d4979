import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const node: RunnerFacts = {
  ...STARTED_HERE,
  rank: 10,
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "node",
  goesOn: "to-its-end",
  isTraceable: true,
  isolatesFiles: true,
  checksSource: false,
};
