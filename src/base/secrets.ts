import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { readText } from "./files.ts";

const SECRET_NAME =
  /((^|_)(KEY|PASS|PAT|CREDENTIALS?|AUTH|DSN)|WEBHOOK(_URL)?$|(SQL|DB)_PWD|(API|ACCESS|SECRET|PRIVATE)KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE))($|_)/i;
const URL_PASSWORD = /^[a-z][a-z0-9+.-]*:\/\/[^:/@]*:([^@/]+)@/i;
const TEMPLATE = /\.(example|sample|template|dist)$/;
const KEY_FILE =
  /^(id_(rsa|dsa|ecdsa|ed25519)|\.(envrc|netrc|pypirc|pgpass|git-credentials)|(credentials|secrets?)\.(json|ya?ml|toml)|.*\.(key|p12|pfx|jks|keystore))$/;

/** Read even if git sees them. A committed `.env.test` is not, since the tests may be full of its made-up values. */
const USUAL_ENV_FILES = [".env", ".env.local", ".env.development", ".env.production"];

/** A shorter value, such as "test", would be found all over the source. */
const MIN_SECRET_LENGTH = 8;

export type Scrubber = (text: string) => string;

export function isEnvFile(file: string): boolean {
  return /(^|\/)\.env(\.[^/]*)?$|\.env$/.test(file) && !TEMPLATE.test(file);
}

/** The `.env` files that hold secrets, of those that git tracks and those that it does not. */
export function envFilesAmong(tracked: readonly string[], untracked: readonly string[]): string[] {
  const isUsual = (file: string): boolean => USUAL_ENV_FILES.includes(path.posix.basename(file));
  return [...tracked.filter(isEnvFile).filter(isUsual), ...untracked.filter(isEnvFile)];
}

function variablesIn(file: string): NodeJS.ProcessEnv {
  try {
    // A password manager may serve `.env` as a pipe, and reading that would wait for a person.
    return fs.statSync(file).isFile() ? parseEnv(readText(file)?.replaceAll("\r", "\n") ?? "") : {};
  } catch {
    // It is gone, or belongs to another user. No test could read it either.
    return {};
  }
}

/** Whether a file of this name is there to hold credentials. */
export function isSecretFile(file: string): boolean {
  return isEnvFile(file) || KEY_FILE.test(path.posix.basename(file));
}

/** A copy of a JSON value with every text in it scrubbed. Scrubbing its JSON would miss a secret that holds a quote. */
export function scrubbedJson<T>(value: T, scrub: Scrubber): T {
  return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "string" ? scrub(part) : part)));
}

/** Replaces the values of secret-looking variables, from the environment, .env files and `settings`, with their names. */
export function secretScrubber(root: string, files: readonly string[], settings: NodeJS.ProcessEnv[] = []): Scrubber {
  const envFiles = new Set([...USUAL_ENV_FILES, ...files.filter(isEnvFile)]);
  const sources = [process.env, ...settings, ...[...envFiles].map((file) => variablesIn(path.join(root, file)))];
  const secrets = sources
    .flatMap((source) => Object.entries(source))
    .map(([name, value = ""]) => ({
      name,
      value: URL_PASSWORD.exec(value)?.[1] ?? (SECRET_NAME.test(name) ? value : ""),
    }))
    .filter(({ value }) => value.length >= MIN_SECRET_LENGTH && !/^[a-z]+$/.test(value))
    .sort((a, b) => b.value.length - a.value.length);
  return (text) => secrets.reduce((clean, { name, value }) => clean.replaceAll(value, `[secret ${name}]`), text);
}
