import { ANY_COMMAND, type RunnerFacts } from "../common/facts.ts";

export const ruby: RunnerFacts = {
  ...ANY_COMMAND,
  rank: 890,
  tells: "report",
  updateWords: {},
  steeringVariables: ["SPEC_OPTS", "TESTOPTS"],
  manifestKeys: [],
  environment: "toolchain",
  checksSource: false,
};
