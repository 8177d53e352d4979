import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const gradle: RunnerFacts = {
  ...STARTED_HERE,
  rank: 85,
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "toolchain",
  // It exits with 0 only if it ignored the failures, as it is asked to, and so ran every task.
  goesOn: "if-it-exits-0",
  isTraceable: false,
  checksSource: true,
};
