import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const cargo: RunnerFacts = {
  ...STARTED_HERE,
  rank: 70,
  updateWords: {},
  steeringVariables: ["CARGO_TARGET_\\w+_RUNNER"],
  manifestKeys: [],
  environment: "toolchain",
  goesOn: "to-its-end",
  skipsInAdvance: true,
  isTraceable: false,
  checksSource: true,
  unnamedTests: "(doctest)",
};
