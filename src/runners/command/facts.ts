import type { RunnerFacts } from "../facts.ts";

export const command: RunnerFacts = {
  rank: 920,
  tells: "exit-code",
  needs: ["command"],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
  environment: null,
  goesOn: "unknown",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: null,
};
