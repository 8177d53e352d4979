import type { RunnerFacts } from "../facts.ts";

export const tap: RunnerFacts = {
  rank: 900,
  tells: "report",
  needs: ["command"],
  updateWords: { ava: "-u --update", tap: "--snapshot" },
  steeringVariables: [],
  manifestKeys: ["ava", "tap"],
  environment: null,
  goesOn: "unknown",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: true,
  unnamedTests: null,
};
