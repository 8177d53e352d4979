import path from "node:path";
import { parseEnv } from "node:util";
import { readText } from "./files.ts";

const SECRET_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|CREDENTIALS?|AUTH|DSN)($|_)/i;
const URL_PASSWORD = /^[a-z][a-z0-9+.-]*:\/\/[^:/@]*:([^@/]+)@/i;

/** A shorter value, such as "test", would be found all over the source. */
const MIN_SECRET_LENGTH = 8;

export type Scrubber = (text: string) => string;

/** Replaces the values of secret-looking variables, from the environment and these .env files, with their names. */
export function secretScrubber(root: string, files: readonly string[]): Scrubber {
  const envFiles = files.filter((file) => /^\.env(\.|$)|\.env$/.test(path.posix.basename(file)));
  const sources = [process.env, ...envFiles.map((file) => parseEnv(readText(path.join(root, file)) ?? ""))];
  const secrets = sources
    .flatMap((source) => Object.entries(source) as [string, string | undefined][])
    .map(([name, value = ""]) => ({
      name,
      value: URL_PASSWORD.exec(value)?.[1] ?? (SECRET_NAME.test(name) ? value : ""),
    }))
    .filter(({ value }) => value.length >= MIN_SECRET_LENGTH && !/^[a-z]+$/.test(value))
    .sort((a, b) => b.value.length - a.value.length);
  return (text) => secrets.reduce((clean, { name, value }) => clean.replaceAll(value, `[secret ${name}]`), text);
}
