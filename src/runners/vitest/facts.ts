import type { RunnerFacts } from "../facts.ts";

export const vitest: RunnerFacts = {
  rank: 20,
  tells: "tests",
  needs: [],
  updateWords: { vitest: "-u --update" },
  steeringVariables: ["VITEST(_.*)?"],
  manifestKeys: ["vitest"],
  environment: "node",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: true,
  isolatesFiles: true,
  checksSource: false,
  unnamedTests: null,
};
