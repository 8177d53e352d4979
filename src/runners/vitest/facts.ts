import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const vitest: RunnerFacts = {
  ...STARTED_HERE,
  rank: 20,
  updateWords: { vitest: "-u --update" },
  steeringVariables: ["VITEST(_.*)?"],
  manifestKeys: ["vitest"],
  environment: "node",
  goesOn: "to-its-end",
  isTraceable: true,
  isolatesFiles: true,
  checksSource: false,
};
