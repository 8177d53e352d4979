import { Refusal } from "../../base/refusal.ts";

/** With these, a test could set this step's outputs, steer the steps after it, or act as the job. */
const WITHHELD = /^(GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|ACTIONS_\w*TOKEN\w*)$/;

/** The step's variables. Those that no test may see, and `others`, are taken out of this process. */
export function takeEnvironment(...others: string[]): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name of Object.keys(env)) if (WITHHELD.test(name) || others.includes(name)) delete process.env[name];
  return env;
}

export function isInputTrue(name: string, given = ""): boolean {
  if (/^(true|false|)$/i.test(given)) return given.toLowerCase() === "true";
  throw new Refusal("USAGE", { problem: `The input ${name} is "${given}".`, remedy: "Make it true or false." });
}
