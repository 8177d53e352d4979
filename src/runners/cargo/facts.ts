import type { RunnerFacts } from "../facts.ts";

export const cargo: RunnerFacts = {
  rank: 70,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: ["CARGO_TARGET_\\w+_RUNNER"],
  manifestKeys: [],
  environment: "toolchain",
  goesOn: "to-its-end",
  skipsInAdvance: true,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: "(doctest)",
};
