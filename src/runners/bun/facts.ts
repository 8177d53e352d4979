import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const bun: RunnerFacts = {
  ...STARTED_HERE,
  rank: 45,
  updateWords: {},
  steeringVariables: ["BUN_OPTIONS"],
  manifestKeys: [],
  environment: "toolchain",
  goesOn: "to-its-end",
  isTraceable: true,
  checksSource: false,
};
