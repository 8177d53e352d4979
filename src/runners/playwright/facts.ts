import type { RunnerFacts } from "../facts.ts";

export const playwright: RunnerFacts = {
  rank: 40,
  tells: "tests",
  needs: [],
  updateWords: { playwright: "-u --update" },
  steeringVariables: ["PWDEBUG", "PWTEST_.*", "PW_TEST_(REPORTER|SOURCE_TRANSFORM.*)"],
  manifestKeys: [],
  environment: "browser",
  goesOn: "to-its-end",
  skipsInAdvance: false,
  isTraceable: false,
  isolatesFiles: false,
  checksSource: false,
  unnamedTests: null,
};
