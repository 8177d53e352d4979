import { ANY_COMMAND, type RunnerFacts } from "../common/facts.ts";

export const command: RunnerFacts = {
  ...ANY_COMMAND,
  rank: 920,
  tells: "exit-code",
  updateWords: {},
  steeringVariables: [],
  manifestKeys: [],
};
