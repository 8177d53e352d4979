import path from "node:path";
import { parseEnv } from "node:util";
import { tableIn } from "../../base/toml.ts";
import { FOR_TOOLS_ALONE, filledIn, toxVariables } from "./tox.ts";

type Read = (name: string) => string | null;

/** In the order in which they override one another. */
const HATCH_ENVIRONMENTS = ["default", "test", "hatch-test"];

/** A `.env` is not frozen, so it may not change how Python itself runs the tests. */
const STEERS_PYTHON = /^(PYTHON(?!PATH$)|LD_|DYLD_|CI$)/;

/** The `env-vars` that a file of this name gives Hatch's tests, as they are written. */
export function hatchVariablesIn(name: string, text: string | null): Record<string, string> {
  if (!text?.includes("env-vars")) return {};
  const { envs } = (name === "hatch.toml" ? tableIn(text) : tableIn(text).tool?.hatch) ?? {};
  const given = HATCH_ENVIRONMENTS.flatMap((each) => Object.entries<unknown>(envs?.[each]?.["env-vars"] ?? {}));
  return Object.fromEntries(given.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : [])));
}

function pipenvVariables(read: Read, env: NodeJS.ProcessEnv): Record<string, string> {
  const found: Record<string, string> = {};
  if (read("Pipfile") === null || env.PIPENV_DONT_LOAD_ENV) return found;
  const written = parseEnv(read(".env") ?? "");
  for (const [name, value = ""] of Object.entries(written)) {
    if (FOR_TOOLS_ALONE.test(name) || STEERS_PYTHON.test(name)) continue;
    found[name] = value.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, key: string, fallback = "") =>
      key === name ? (env[key] ?? fallback) : (written[key] ?? env[key] ?? fallback),
    );
  }
  return found;
}

/** What tox, Hatch or Pipenv would set for the tests in `folder`. */
export function managersVariables(read: Read, folder: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const written = ["pyproject.toml", "hatch.toml"].map((name) => hatchVariablesIn(name, read(name)));
  const fields = { root: folder, "root:real": folder, "/": path.sep, ";": path.delimiter };
  return {
    ...pipenvVariables(read, { ...env, PWD: folder }),
    ...filledIn(Object.assign({}, ...written), fields, env),
    ...toxVariables(read, folder, env),
  };
}
