import { type RunnerFacts, STARTED_HERE } from "../common/facts.ts";

export const playwright: RunnerFacts = {
  ...STARTED_HERE,
  rank: 40,
  updateWords: { playwright: "-u --update" },
  steeringVariables: ["PWDEBUG", "PWTEST_.*", "PW_TEST_(REPORTER|SOURCE_TRANSFORM.*)"],
  manifestKeys: [],
  environment: "browser",
  goesOn: "to-its-end",
  isTraceable: false,
  checksSource: false,
};
