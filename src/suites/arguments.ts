import path from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import type { RunRequest, Selection } from "./adapter.ts";

export const SCRIPT_EXTENSIONS = "{js,mjs,cjs,jsx,ts,mts,cts,tsx}";

export interface SplitArguments {
  /** Each option with its value, if it has one. */
  options: string[][];
  paths: string[];
}

/** `takesValue` matches the options whose value may be the next word. */
export function splitArguments(args: readonly string[], takesValue: RegExp): SplitArguments {
  const split: SplitArguments = { options: [], paths: [] };
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    const next = args[index + 1];
    if (word === "--") continue;
    if (!word.startsWith("-")) split.paths.push(word);
    else if (next === undefined || next.startsWith("-") || !takesValue.test(word)) split.options.push([word]);
    else split.options.push([word, args[++index] ?? ""]);
  }
  return split;
}

export function withoutOptions(options: string[][], unwanted: RegExp): string[] {
  return options.filter(([word = ""]) => !unwanted.test(word.split("=", 1)[0] ?? "")).flat();
}

/** The selected files, or else the suite's own paths with globs expanded as a shell would have. */
export function pathsToRun({ suite, room, selection }: RunRequest, paths: string[]): string[] {
  if (selection) return selection.files.map((file) => (file.startsWith("-") ? `./${file}` : file));
  const cwd = path.join(room.hostRoot, suite.cwd);
  return paths.flatMap((word) => {
    if (!isDynamicPattern(word)) return [word];
    const found = globSync(word, { cwd, ignore: ["**/node_modules/**"], expandDirectories: false });
    return found.length > 0 ? found.sort() : [word];
  });
}

/**
 * The files to ask a runner for the related tests of; a test file is related to itself. Null where the suite narrows
 * its tests by `paths` or starts the runner its own way, since that mode would drop either.
 */
export function relatedPaths({ suite, selection }: RunRequest, paths: string[]): string[] | null {
  if (!selection?.related || suite.command || paths.length > 0) return null;
  return [...selection.files, ...selection.related].map((file) => `./${file}`);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** Globs from a suite's folder, as globs from the repository's root. Those that leave the repository are dropped. */
export function underFolder(cwd: string, globs: string[]): string[] {
  const folder = cwd.replace(/[()[\]{}*?!]/g, "\\$&");
  return globs
    .filter((glob) => !path.isAbsolute(glob))
    .map((glob) => path.posix.join(folder, glob))
    .filter((glob) => !glob.startsWith("../"));
}

export function isNamedLikeATest(word: string): boolean {
  return /(^|[/._-])(tests?|specs?|e2e)([/._-]|$)/.test(word);
}

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e)(\/|$)/;

/**
 * The globs for paths that a command names. A folder such as `src` is only a place to look for tests, so it adds
 * nothing to the runner's own naming; in a test folder every script counts.
 */
export function namedTestFiles(paths: string[], extensions: string): string[] {
  return paths
    .filter((word) => !/(^|\/)node_modules\//.test(word))
    .flatMap((word) => {
      if (/\.(\w+|\{[\w,]+\})$/.test(word)) return [word];
      if (!TEST_FOLDER.test(word)) return [];
      return word.includes("*") ? [word] : [`${word}/**/*.${extensions}`, `${word}.${extensions}`];
    });
}

/** What the package managers load before they run a `test` script. */
export const PACKAGE_MANAGER_STEERING = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs"];

export const BABEL_STEERING = ["babel.config.*", ".babelrc", ".babelrc.*", ".swcrc"];

/** For runners that match a test's titles joined by spaces, or by " > ". */
export function fullNameOption(selection: Selection | null): string[] {
  const names = selection?.tests?.map(({ name }) => escapeRegExp(name).replaceAll(" > ", " (?:> )?"));
  return names ? [`--testNamePattern=(?:^| )(?:${[...new Set(names)].join("|")})$`] : [];
}
