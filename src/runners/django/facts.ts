import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const django: RunnerFacts = {
  ...STARTED_HERE,
  rank: 45,
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "python",
  goesOn: "to-its-end",
  // Tests reach views, models and signals through the settings and the URLs.
  isTraceable: false,
  checksSource: false,
};
