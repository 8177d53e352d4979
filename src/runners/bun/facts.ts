import type { RunnerFacts } from "../facts.ts";

export const bun: RunnerFacts = {
  rank: 45,
  tells: "tests",
  needs: [],
  updateWords: {},
  steeringVariables: ["BUN_OPTIONS"],
  manifestKeys: [],
  environment: "toolchain",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
