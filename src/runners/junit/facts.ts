import type { RunnerFacts } from "../facts.ts";

export const junit: RunnerFacts = {
  rank: 910,
  tells: "report",
  needs: ["command", "reports"],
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
