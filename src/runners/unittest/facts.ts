import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const unittest: RunnerFacts = {
  ...STARTED_HERE,
  rank: 47,
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  isTraceable: true,
  checksSource: false,
};
