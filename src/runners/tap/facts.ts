import { ANY_COMMAND, type RunnerFacts } from "../common/facts.ts";

export const tap: RunnerFacts = {
  ...ANY_COMMAND,
  rank: 900,
  tells: "report",
  updateWords: { ava: "-u --update", tap: "--snapshot" },
  steeringVariables: [],
  manifestKeys: ["ava", "tap"],
};
