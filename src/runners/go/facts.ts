import type { RunnerFacts } from "../facts.ts";

export const go: RunnerFacts = {
  rank: 60,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "toolchain",
  // A subtest can end its parent, and a panic the whole package.
  goesOn: "unknown",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
