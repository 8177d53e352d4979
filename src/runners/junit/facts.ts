import { ANY_COMMAND, type RunnerFacts } from "../common/facts.ts";

export const junit: RunnerFacts = {
  ...ANY_COMMAND,
  rank: 910,
  tells: "report",
  needs: ["command", "reports"],
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
};
