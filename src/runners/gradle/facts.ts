import type { RunnerFacts } from "../facts.ts";

export const gradle: RunnerFacts = {
  rank: 85,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: "toolchain",
  // It exits with 0 only if it ignored the failures, as it is asked to, and so ran every task.
  goesOn: "if-it-exits-0",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: null,
};
