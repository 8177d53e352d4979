import os from "node:os";
import path from "node:path";
import { attempt } from "../base/attempt.ts";
import { readText } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { secretsOfVariable } from "../base/secrets/sources.ts";
import { isShortCredential, isWeakPassword } from "../base/secrets/values.ts";
import { isSecretFile } from "../base/secrets.ts";
import { ALL_CLIENT_FACTS } from "../clients/facts.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import {
  headerVariablesOf,
  keyVariablesOf,
  type ModelConfig,
  modelName,
  secretVariablesOf,
} from "../config/model-schema.ts";
import { isSet, PROVIDERS } from "../config/providers.ts";
import type { Config } from "../config/schema.ts";
import { FORGES, forgeIn } from "../forges/forge.ts";
import type { Withheld } from "../judge/context.ts";
import { isPassedOn } from "../judge/trial/policy.ts";
import { DATABASE_URL } from "../store/team-mode.ts";
import type { Jobs } from "./jobs.ts";

/** Also what the database's client reads where its URL has no password, and what git may push with. */
const TEAM_SECRETS = [
  /^FAIRGREEN_(DATABASE_URL|WEBHOOK_URL|TOKEN)$/,
  /^(PGPASSWORD|PGPASSFILE|SSH_AUTH_SOCK|GH_TOKEN)$/,
  ...[
    ...FORGES.flatMap((forge) => forge.tokenVariables),
    ...ALL_CLIENT_FACTS.flatMap(({ login }) => login.variables),
    ...Object.values(PROVIDERS).flatMap(({ keys }) => keys),
  ].map((name) => new RegExp(`^${name}$`)),
];

/** A queued run is no trial code, so it sees the worker's home folder, less these. */
const LOGINS = [
  ".ssh",
  ".aws",
  ".azure",
  ".gnupg",
  ".kube",
  ".docker",
  ".config/gcloud",
  ".config/gh",
  ".netrc",
  ".pgpass",
  ".npmrc",
  ".pypirc",
  ".git-credentials",
  ...ALL_CLIENT_FACTS.flatMap(({ login }) => login.paths),
  ".cargo/credentials.toml",
];

/** Git refuses to work if it cannot read these, so only one that holds a login is hidden. */
const GIT_CONFIGS = [".gitconfig", ".config/git/config"];
const GIT_LOGIN = /:\/\/(?!git@)[^/\s]+@|extraheader|password|token/i;

/** A shorter one would be found in harmless values. */
const MIN_SECRET_LENGTH = 12;

function ownVariables({ agent }: Config): string[] {
  const secrets = secretVariablesOf(agent.model);
  return Object.keys(process.env).filter(
    (name) => secrets.includes(name) || TEAM_SECRETS.some((pattern) => pattern.test(name)),
  );
}

function secretTest(own: Config): (text: string) => boolean {
  const password = /^[^/]*\/\/[^:/@]*:([^@/]+)@/.exec(process.env[DATABASE_URL] ?? "")?.[1] ?? "";
  const values = [password, ...ownVariables(own).map((name) => process.env[name] ?? "")];
  const secrets = values.filter((value) => value.length >= MIN_SECRET_LENGTH);
  return (text) => secrets.some((secret) => text.includes(secret));
}

/** The secrets in a worker's variables that no suite of its own config passes on. A job's config cannot ask for them. */
export function unofferedSecrets({ suites }: Config, env: NodeJS.ProcessEnv): string[] {
  const isOffered = (name: string): boolean =>
    Object.values(suites).some((suite) => isPassedOn(name, suite.env[name] ?? ""));
  // Without its proxy, nothing could be downloaded.
  const isSecret = (name: string, value: string): boolean =>
    !/^(https?|all)_proxy$/i.test(name) &&
    (isShortCredential(name, value) ||
      isWeakPassword(name, value) ||
      secretsOfVariable(name, value, () => false).length > 0);
  return Object.keys(env).filter((name) => isSecret(name, env[name] ?? "") && !isOffered(name));
}

/**
 * A worker's own secrets, under whatever name the environment repeats them. `own` is its config. On a laptop, tests
 * get what `fairgreen run` gives them, less the token that pull requests are opened with.
 */
export function withheldOn(jobs: Jobs, own: Config): Withheld {
  if (!jobs.isTeam) return { variables: [...(forgeIn(own.delivery)?.tokenVariables ?? [])], paths: [] };
  const holdsSecret = secretTest(own);
  const copies = Object.keys(process.env).filter((name) => holdsSecret(process.env[name] ?? ""));
  const inHome = (name: string): string => path.join(os.homedir(), name);
  const gitLogins = GIT_CONFIGS.map(inHome).filter((file) => GIT_LOGIN.test(attempt(() => readText(file)) ?? ""));
  const paths = [...LOGINS.map(inHome), ...gitLogins];
  return { variables: [...ownVariables(own), ...copies], paths, fromTests: unofferedSecrets(own, process.env) };
}

/** The ignored files of the worker's clone that hold one of its secrets, such as the .env that it was started with. */
export function secretFiles(jobs: Jobs, own: Config, ignored: readonly string[]): string[] {
  if (!jobs.isTeam) return [];
  const holdsSecret = secretTest(own);
  return ignored.filter((file) => isSecretFile(file) && holdsSecret(readText(path.join(jobs.repo.root, file)) ?? ""));
}

function requireKnownEndpoint(asked: ModelConfig, own: ModelConfig | undefined): void {
  const isOwnEndpoint = (own?.baseUrl ?? own?.provider) === (asked.baseUrl ?? asked.provider);
  const isUsual = asked.baseUrl === undefined && asked.apiKeyEnv === undefined;
  const allowed = [
    ...(isOwnEndpoint ? secretVariablesOf(own) : []),
    ...(isUsual ? PROVIDERS[asked.provider].keys : []),
  ];
  const keys = keyVariablesOf(asked);
  const key = [keys.find(isSet) ?? keys[0], ...headerVariablesOf(asked)].find(
    (name) => name && !allowed.includes(name),
  );
  if (!key) return;
  throw new Refusal("MODEL_NOT_ALLOWED", {
    problem: `This job's ${CONFIG_FILE} would send ${key} where the worker's own does not.`,
    remedy: `Set the same agent.model in the ${CONFIG_FILE} of the worker's clone.`,
  });
}

/** A cap means nothing to a job that names its own prices. Another model that takes a key costs its list price. */
function atOwnPrices(agent: Config["agent"], own: Config["agent"]): Config["agent"] {
  const outside = { ...agent.outside, pricePerMillion: own.outside.pricePerMillion };
  const { model } = agent;
  const isOwn = model && own.model && modelName(model) === modelName(own.model) && model.baseUrl === own.model.baseUrl;
  if (!model || !(isOwn || secretVariablesOf(model).length > 0)) return { ...agent, outside };
  return { ...agent, outside, model: { ...model, pricePerMillion: isOwn ? own.model?.pricePerMillion : undefined } };
}

/** A job's config comes with its code. It cannot lift the worker's limits, nor ask for the worker's keys. */
export function limitedBy(own: Config, config: Config): Config {
  const agent = own.agent.maxUsdPerDay === undefined ? config.agent : atOwnPrices(config.agent, own.agent);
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
