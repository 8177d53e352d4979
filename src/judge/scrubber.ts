import { type Scrubber, secretScrubber } from "../base/secrets.ts";
import type { JudgeContext } from "./context.ts";

/** Takes out every secret that the tests, or this process, could have printed. */
export function scrubberOf({ repo, supplies, contract }: JudgeContext): Scrubber {
  const settings = contract.suites.map(({ env }) => env);
  return secretScrubber(repo.root, supplies.envFiles, settings);
}
