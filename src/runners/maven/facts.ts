import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const maven: RunnerFacts = {
  ...STARTED_HERE,
  rank: 80,
  updateWords: {},
  steeringVariables: ["MAVEN_ARGS"],
  manifestKeys: [],
  environment: "toolchain",
  // It exits with 0 only if it ignored the failures, as it is asked to, and so built every module.
  goesOn: "if-it-exits-0",
  isTraceable: false,
  checksSource: true,
};
