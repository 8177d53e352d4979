import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const go: RunnerFacts = {
  ...STARTED_HERE,
  rank: 60,
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "toolchain",
  // A subtest can end its parent, and a panic the whole package.
  goesOn: "unknown",
  isTraceable: true,
  checksSource: false,
};
