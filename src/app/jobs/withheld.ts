import os from "node:os";
import path from "node:path";
import { readText } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { isSecretFile } from "../../base/secrets.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { keyVariableOf, type ModelConfig } from "../../config/model-schema.ts";
import type { Config } from "../../config/schema.ts";
import { CREDENTIALS } from "../../judge/clean-room.ts";
import type { Withheld } from "../../judge/context.ts";
import { DATABASE_URL } from "../../store/team-mode.ts";
import type { Jobs } from "./jobs.ts";

const OWN_VARIABLES =
  /^(FAIRGREEN_\w*(URL|TOKEN)|(GH|GITHUB|COPILOT_GITHUB)_TOKEN|(ANTHROPIC|OPENAI|CODEX|GEMINI)_API_KEY|(ANTHROPIC_AUTH|CLAUDE_CODE_OAUTH)_TOKEN)$/;

/** The database's client reads these where its URL has no password, and git may push through the agent. */
const TEAM_VARIABLES = /^(PGPASSWORD|PGPASSFILE|SSH_AUTH_SOCK)$/;

/** A shorter one would be found in harmless values. */
const MIN_SECRET_LENGTH = 12;

function ownVariables({ isTeam }: Jobs, { agent }: Config): string[] {
  const key = agent.model && keyVariableOf(agent.model);
  return Object.keys(process.env).filter(
    (name) => name === key || OWN_VARIABLES.test(name) || (isTeam && TEAM_VARIABLES.test(name)),
  );
}

function secretTest(jobs: Jobs, own: Config): (text: string) => boolean {
  const password = /^[^/]*\/\/[^:/@]*:([^@/]+)@/.exec(process.env[DATABASE_URL] ?? "")?.[1] ?? "";
  const values = [password, ...ownVariables(jobs, own).map((name) => process.env[name] ?? "")];
  const secrets = values.filter((value) => value.length >= MIN_SECRET_LENGTH);
  return (text) => secrets.some((secret) => text.includes(secret));
}

/** The worker's own secrets, under whatever name the environment repeats them. `own` is the worker's config. */
export function withheldOn(jobs: Jobs, own: Config): Withheld {
  const holdsSecret = secretTest(jobs, own);
  const copies = Object.keys(process.env).filter((name) => holdsSecret(process.env[name] ?? ""));
  const paths = jobs.isTeam ? [...CREDENTIALS, ".pgpass"].map((name) => path.join(os.homedir(), name)) : [];
  return { variables: [...ownVariables(jobs, own), ...copies], paths };
}

/** The ignored files of the worker's clone that hold one of its secrets, such as the .env that it was started with. */
export function secretFiles(jobs: Jobs, own: Config, ignored: readonly string[]): string[] {
  const holdsSecret = secretTest(jobs, own);
  return ignored.filter((file) => isSecretFile(file) && holdsSecret(readText(path.join(jobs.repo.root, file)) ?? ""));
}

function requireKnownEndpoint(asked: ModelConfig, own: ModelConfig | undefined): void {
  const key = keyVariableOf(asked);
  const isUsual = asked.baseUrl === undefined && asked.apiKeyEnv === undefined;
  if (!key || isUsual || (own && own.baseUrl === asked.baseUrl && keyVariableOf(own) === key)) return;
  throw new Refusal("MODEL_NOT_ALLOWED", {
    problem: `This job's ${CONFIG_FILE} would send ${key} where the worker's own does not.`,
    remedy: `Set the same agent.model in the ${CONFIG_FILE} of the worker's clone.`,
  });
}

/** A job's config comes with its code. It cannot lift the worker's limits, nor ask for the worker's keys. */
export function limitedBy(own: Config, config: Config): Config {
  const { agent } = config;
  if (agent.model) requireKnownEndpoint(agent.model, own.agent.model);
  const caps = [agent.maxUsdPerDay, own.agent.maxUsdPerDay].filter((cap) => cap !== undefined);
  return {
    ...config,
    agent: {
      ...agent,
      enabled: agent.enabled && own.agent.enabled,
      visual: agent.visual && own.agent.visual,
      maxUsdPerDay: caps.length > 0 ? Math.min(...caps) : undefined,
      outside: { ...agent.outside, env: own.agent.outside.env, login: own.agent.outside.login },
    },
  };
}
