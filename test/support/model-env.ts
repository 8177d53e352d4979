import { onTestFinished, vi } from "vitest";

/** Leaves only these among the variables that steer a call, so that no test can use the developer's own. */
export function withEnv(env) {
  const steering = /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE|OPENROUTER|AZURE|AWS)_|_proxy$/i;
  for (const name of Object.keys(process.env)) if (steering.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}
