import type { RunnerFacts } from "../facts.ts";

export const ruby: RunnerFacts = {
  rank: 890,
  tells: "report",
  needs: ["command"],
  updateWords: {},
  steeringVariables: ["SPEC_OPTS", "TESTOPTS"],
  manifestKeys: [],
  environment: "toolchain",
  goesOn: "unknown",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
