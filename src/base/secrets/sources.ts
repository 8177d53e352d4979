import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "../text.ts";
import { isEnvFile, isEnvTemplate, isSecretFile } from "./file-names.ts";
import { PRIVATE_KEY, shapesIn } from "./shapes.ts";
import { couldBeSecret, isOrdinary, isSecretName, isWeakPassword, looksLikeKey, STOCK_PASSWORD } from "./values.ts";

export interface Secret {
  name: string;
  value: string;
  /** False for one that may as well be a fixture or a setting. It is hidden, but changes no name and no patch. */
  isCertain: boolean;
}

const MAX_FILE_BYTES = 256 * 1024;

const ADDRESS = /^[a-z][a-z0-9+.:-]{0,30}:\/\//i;
const LOGIN = /^[a-z][a-z0-9+.:-]{0,30}:\/\/(?<user>[^:/@]*):(?!\d+\/)(?<password>[^\s?]+)@/i;
const CONNECTION_SETTING = /(?:^|[;&?\s])(?<label>[\w.-]{1,40}) ?= ?(?<value>"[^"]*"|'[^']*'|[^;&\s]*)/g;
/** `name = value` and `name: value`, as JSON, YAML, TOML, INI and source write them. */
const ASSIGNMENT =
  /(?<![\w.-])(?<name>[\w.-]{1,60})["']?[ \t]{0,40}[:=][ \t]{0,40}(?<value>"(?:[^"\\\n]|\\.){0,8000}"|'[^'\n]{0,8000}'|[^\s,{["']+)/g;

const unquoted = (value: string): string => value.replace(/^(["'])(.*)\1$/s, "$2");

/** The credentials inside a longer value. Its host, port and database stay readable. */
function credentialsIn(value: string): string[] {
  const parts = shapesIn(value).map(({ start, end }) => value.slice(start, end));
  const { user = "", password = "" } = LOGIN.exec(value)?.groups ?? {};
  if (couldBeSecret(password)) parts.push(password);
  // A weak password is known only beside its user.
  else if (/^\w+$/.test(password) && password !== user && !STOCK_PASSWORD.test(password))
    parts.push(`${user}:${password}@`);
  for (const { groups: { label = "", value: setting = "" } = {} } of value.matchAll(CONNECTION_SETTING)) {
    if (isSecretName(label) || /^pwd$/i.test(label)) parts.push(unquoted(setting));
  }
  return parts.filter(couldBeSecret);
}

/** `isSuspect` says which values count although their name does not tell. */
export function secretsOfVariable(name: string, value: string, isSuspect: (value: string) => boolean): Secret[] {
  const isNamed = isSecretName(name);
  const certain = credentialsIn(value);
  const possible: string[] = [];
  if (ADDRESS.test(value)) {
    const steps = value.split(/[/?&=#]/).slice(3);
    if (/WEBHOOK/i.test(name)) certain.push(...steps.filter((step) => !isOrdinary(step)));
    else if (isNamed) certain.push(...steps.filter(looksLikeKey));
    else possible.push(...steps.filter((step) => looksLikeKey(step) && isSuspect(step)));
  } else if (isNamed && !value.includes("PRIVATE KEY")) {
    certain.push(...value.split(/\r?\n/).map((line) => line.trim()));
  } else if (certain.length === 0 && isSuspect(value)) possible.push(value);
  return [
    ...certain.filter(couldBeSecret).map((part) => ({ name, value: part, isCertain: true })),
    ...possible.map((part) => ({ name, value: part, isCertain: false })),
  ];
}

/** One that is also the name of a user or a database is no secret, and hiding it would hide those. */
export function weakPasswordsAmong(variables: NodeJS.Dict<string>): Secret[] {
  const entries = Object.entries(variables).map(([name, value = ""]) => ({ name, value, isCertain: false }));
  const open = new Set(entries.filter(({ name }) => !isSecretName(name)).map(({ value }) => value));
  return entries.filter(({ name, value }) => isWeakPassword(name, value) && !open.has(value));
}

/** `file` is from `root`. */
export function variablesOfFile(root: string, file: string): NodeJS.Dict<string> {
  return isEnvFile(file) ? parseEnv(textOf(path.join(root, file))) : {};
}

export const uncertain = (secret: Secret): Secret => ({ ...secret, isCertain: false });

function textOf(file: string): string {
  try {
    // A password manager may serve `.env` as a pipe, and reading that would wait for a person.
    const stats = fs.statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return "";
    const bytes = fs.readFileSync(file);
    return isUtf8(bytes) || isEnvFile(file) ? decodeText(bytes).replaceAll("\r", "\n") : "";
  } catch {
    // It is gone, or belongs to another user. No test could read it either.
    return "";
  }
}

function secretsOfSettings(text: string, file: string): Secret[] {
  const isForSecrets = isSecretFile(file);
  const named = [...text.matchAll(ASSIGNMENT)].flatMap(({ groups: { name = "", value = "" } = {} }) => {
    // Data has fields such as `key` and `token` too, whose values are words.
    const isWords = !isForSecrets && !/\d/.test(value) && !/pass|secret/i.test(name);
    return secretsOfVariable(isWords ? "value" : name, unquoted(value), looksLikeKey);
  });
  const name = path.posix.basename(file);
  const shaped = shapesIn(text).map(({ start, end, name: kind }) => {
    return { name, value: text.slice(start, end), isCertain: kind === PRIVATE_KEY };
  });
  // A file may be just the key, or have a format of its own, as `.netrc` and `.pgpass` do.
  const words = text.includes("-----BEGIN") ? [] : text.split(/[\s:=<>"',;]+/).filter(Boolean);
  const bare = words.filter((word) => looksLikeKey(word) || (words.length === 1 && isForSecrets && !isOrdinary(word)));
  return [...named.map(uncertain), ...shaped, ...bare.map((value) => ({ name, value, isCertain: false }))];
}

/** `file` is from `root`. One that cannot be read has none. */
export function secretsOfFile(root: string, file: string): Secret[] {
  const text = textOf(path.join(root, file));
  if (!isEnvFile(file) && !isEnvTemplate(file)) return secretsOfSettings(text, file);
  const secrets = Object.entries(parseEnv(text)).flatMap(([name, value = ""]) =>
    secretsOfVariable(name, value, looksLikeKey),
  );
  if (isEnvTemplate(file)) return secrets.filter(({ value }) => looksLikeKey(value)).map(uncertain);
  // An old key is often kept in a comment.
  const comments = text.split("\n").filter((line) => line.trimStart().startsWith("#"));
  const old = [...comments.join("\n").matchAll(ASSIGNMENT)].flatMap(({ groups: { name = "", value = "" } = {} }) =>
    secretsOfVariable(name, unquoted(value), looksLikeKey),
  );
  return [...secrets, ...old.filter(({ value }) => looksLikeKey(value)).map(uncertain)];
}
