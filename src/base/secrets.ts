import path from "node:path";
import { mayHoldSecrets, USUAL_ENV_FILES } from "./secrets/file-names.ts";
import { KnownSecrets } from "./secrets/known.ts";
import { type SecretSpan, shapesIn } from "./secrets/shapes.ts";
import {
  type Secret,
  secretsOfFile,
  secretsOfVariable,
  uncertain,
  variablesOfFile,
  weakPasswordsAmong,
} from "./secrets/sources.ts";
import { isOrdinary, isShortCredential } from "./secrets/values.ts";
import { escapeRegExp } from "./text.ts";

export { isEnvFile, isSecretFile, mayHoldSecrets } from "./secrets/file-names.ts";

/** Where secrets are learnt from, besides files and this process's variables. */
export interface SecretSources {
  /** Files that the tests may quote, such as a committed `.env.test`. Their values change no name and no patch. */
  fixtures?: readonly string[];
  /** Variables that config sets. */
  settings?: readonly NodeJS.ProcessEnv[];
  /** What the tests are given on purpose. It counts under any name, unless it is an everyday value such as a port. */
  given?: readonly { name: string; value: string }[];
  /** Gives different values different placeholders, which then depend on the order in which they were met. */
  numbered?: boolean;
}

/** Replaces each secret in a text with a placeholder, `[secret NAME]`. */
export interface Scrubber {
  (text: string): string;
  /** Only whole values that are certain to be secrets. For names, which must stay the same from run to run. */
  certain(text: string): string;
  /** What it would replace in a text, by placeholder. */
  hiddenIn(text: string): Map<string, string>;
  /** The placeholders in a text that it has handed out. */
  placeholdersIn(text: string): string[];
}

export const PLACEHOLDER = /\[secret [^[\]\n]{1,300}\]/g;

/** The keys of records whose values name a test, a file or a git object. */
const NAMES = new Set(["id", "name", "suite", "file", "path", "tree", "base", "commit", "head", "digest"]);

/** The files among those that git tracks and those that it does not, which are searched for secrets. */
export function envFilesAmong(tracked: readonly string[], untracked: readonly string[]): string[] {
  return [...tracked, ...untracked].filter(mayHoldSecrets);
}

/** Whether the tests may be full of the made-up values of a file that git sees. */
export function isFixture(file: string): boolean {
  return /[._-](test(ing)?|ci|e2e|spec)\b/.test(path.posix.basename(file)) || /(^|\/)_*(test|fixture)/.test(file);
}

/** A copy of a JSON value with every text in it scrubbed. Scrubbing its JSON would miss a secret that holds a quote. */
export function scrubbedJson<T>(value: T, scrub: Scrubber): T {
  const clean = (key: string, text: string): string => (NAMES.has(key) ? scrub.certain(text) : scrub(text));
  return JSON.parse(JSON.stringify(value, (key, part) => (typeof part === "string" ? clean(key, part) : part)));
}

function secretsFrom(root: string, files: readonly string[], sources: SecretSources): Secret[] {
  const { fixtures = [], settings = [], given = [] } = sources;
  const variables = [process.env, ...settings].flatMap((source) => Object.entries(source));
  return [
    ...variables.flatMap(([name, value = ""]) => secretsOfVariable(name, value, () => false)),
    ...given.flatMap(({ name, value }) => secretsOfVariable(name, value, (part) => !isOrdinary(part))),
    ...[...new Set([...USUAL_ENV_FILES, ...files])].flatMap((file) => secretsOfFile(root, file)),
    ...fixtures.flatMap((file) => secretsOfFile(root, file).map(uncertain)),
  ];
}

/** Finds weak passwords, where they stand as words of their own. */
function weakPasswordFinder(root: string, sources: NodeJS.Dict<string>[]): (text: string) => SecretSpan[] {
  const names = new Map(sources.flatMap(weakPasswordsAmong).map(({ name, value }) => [value, name]));
  names.delete(path.basename(root));
  if (names.size === 0) return () => [];
  const words = new RegExp(`(?<!\\w)(?:${[...names.keys()].map(escapeRegExp).join("|")})(?!\\w)`, "g");
  return (text) =>
    [...text.matchAll(words)].map(({ 0: word, index }) => ({
      start: index,
      end: index + word.length,
      name: names.get(word) ?? "",
    }));
}

/** Finds any other short credential where it follows its name, as in a dump of the variables or of `.env`. */
function shortCredentialFinder(sources: NodeJS.Dict<string>[]): (text: string) => SecretSpan[] {
  const short = sources
    .flatMap((source) => Object.entries(source))
    .filter(([name, value]) => isShortCredential(name, value ?? ""));
  const forms = short.map(([name, value = ""]) => {
    const form = `(${escapeRegExp(name)}[\\\\"' ]{0,4}(?:=>?|:)[\\\\"' ]{0,4})${escapeRegExp(value)}(?!\\w)`;
    return { name, form: new RegExp(form, "g") };
  });
  return (text) =>
    forms.flatMap(({ name, form }) =>
      [...text.matchAll(form)].map(({ 0: all, 1: label = "", index }) => ({
        start: index + label.length,
        end: index + all.length,
        name,
      })),
    );
}

/** In order, and without overlaps. Of spans that start together, the earlier in the list gives the name. */
function merged(spans: SecretSpan[]): SecretSpan[] {
  const result: SecretSpan[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

/** Knows secrets by where they are kept, and by their form. `files` are from `root`. Its time is linear in the text. */
export function secretScrubber(root: string, files: readonly string[], sources: SecretSources = {}): Scrubber {
  const secrets = secretsFrom(root, files, sources);
  const known = new KnownSecrets(secrets);
  const inFiles = [...new Set([...USUAL_ENV_FILES, ...files])].map((file) => variablesOfFile(root, file));
  const variables = [...inFiles, process.env];
  const [weakIn, shortIn] = [weakPasswordFinder(root, variables), shortCredentialFinder(variables)];
  const certain = secrets.filter(({ isCertain }) => isCertain).sort((a, b) => b.value.length - a.value.length);
  const handedOut = new Set<string>();
  const numbers = new Map<string, Map<string, number>>();

  function placeholderFor(name: string, value: string): string {
    if (!sources.numbered) return `[secret ${name}]`;
    const values = numbers.get(name) ?? new Map<string, number>();
    const number = values.get(value) ?? values.size + 1;
    numbers.set(name, values.set(value, number));
    const placeholder = number === 1 ? `[secret ${name}]` : `[secret ${name} #${number}]`;
    handedOut.add(placeholder);
    return placeholder;
  }

  const spansIn = (text: string): SecretSpan[] =>
    merged([...known.find(text), ...shapesIn(text), ...weakIn(text), ...shortIn(text)]);

  function scrub(text: string): string {
    let [clean, done] = ["", 0];
    for (const { start, end, name } of spansIn(text)) {
      clean += text.slice(done, start) + placeholderFor(name, text.slice(start, end));
      done = end;
    }
    return clean + text.slice(done);
  }

  return Object.assign(scrub, {
    certain: (text: string): string =>
      certain.reduce((clean, { name, value }) => clean.replaceAll(value, () => `[secret ${name}]`), text),
    hiddenIn: (text: string): Map<string, string> =>
      new Map(
        spansIn(text).map(({ start, end, name }) => {
          const value = text.slice(start, end);
          return [placeholderFor(name, value), value];
        }),
      ),
    placeholdersIn: (text: string): string[] => (text.match(PLACEHOLDER) ?? []).filter((each) => handedOut.has(each)),
  });
}
