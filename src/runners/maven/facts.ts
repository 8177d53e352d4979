import type { RunnerFacts } from "../facts.ts";

export const maven: RunnerFacts = {
  rank: 80,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: ["MAVEN_ARGS"],
  manifestKeys: [],
  environment: "toolchain",
  // It exits with 0 only if it ignored the failures, as it is asked to, and so built every module.
  goesOn: "if-it-exits-0",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: null,
};
