import path from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { unique } from "../../base/lists.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { RunRequest, Selection } from "../plan.ts";
import type { Runner } from "../runner.ts";

export const SCRIPT_EXTENSIONS = "{js,mjs,cjs,jsx,ts,mts,cts,tsx}";

/** How a runner tells an option's values from the paths to test. */
export interface OptionSyntax {
  /** The options whose value may be the next word. */
  takesValue: RegExp;
  /** Those that take every word up to the next option. */
  takesList?: RegExp;
  /** Where a project can add options: after an unknown one, a word that is no path is its value. */
  isPath?(word: string): boolean;
}

/** An option, followed by its values. */
type Option = [word: string, ...values: string[]];

/** As in `--watchAll false` or `--bail 1`. */
export const ALWAYS_A_VALUE = /^(true|false|\d+)$/;

function takes([option, ...values]: Option, word: string, { takesValue, takesList, isPath }: OptionSyntax): boolean {
  // Jest and Vitest read `--test-timeout` as `--testTimeout`.
  const spellings = [option, option.replace(/(?<=\w)-(\w)/g, (_, letter: string) => letter.toUpperCase())];
  if (spellings.some((name) => takesList?.test(name))) return true;
  if (values.length > 0 || option.includes("=")) return false;
  return spellings.some((name) => takesValue.test(name)) || ALWAYS_A_VALUE.test(word) || isPath?.(word) === false;
}

/** The options and the paths, in their own order. */
function readArguments(
  args: readonly string[],
  syntax: OptionSyntax,
  isFlag?: (option: Option) => boolean,
): (Option | string)[] {
  const read: (Option | string)[] = [];
  let open: Option | undefined;
  for (const word of args) {
    if (word === "--") {
      open = undefined;
    } else if (word.startsWith("-")) {
      open = [word];
      read.push(open);
    } else if (open && takes(open, word, isFlag?.(open) ? { ...syntax, isPath: undefined } : syntax)) {
      open.push(word);
    } else {
      open = undefined;
      read.push(word);
    }
  }
  return read;
}

export function splitArguments(args: readonly string[], syntax: OptionSyntax): { options: Option[]; paths: string[] } {
  const read = readArguments(args, syntax);
  return {
    options: read.filter((each) => typeof each !== "string"),
    paths: read.filter((each) => typeof each === "string"),
  };
}

/** The words of the options that none of the patterns names. */
export function withoutOptions(options: Option[], ...unwanted: RegExp[]): string[] {
  return options.filter(([word]) => !unwanted.some((names) => names.test(word.split("=", 1)[0] ?? ""))).flat();
}

/** As a shell would have. */
function expanded({ suite, room }: RunRequest, word: string): string[] {
  if (!isDynamicPattern(word)) return [word];
  const cwd = path.join(room.hostRoot, suite.cwd);
  const found = globSync(word, { cwd, ignore: ["**/node_modules/**"], expandDirectories: false });
  return found.length > 0 ? found.sort() : [word];
}

/** Any other word may be the value of an option that we have not heard of. To keep it only ever runs more tests. */
const isSurelyTests = (word: string): boolean =>
  /\*|\/$/.test(word) || (/\.[cm]?[jt]sx?$/.test(word) && isNamedLikeATest(word) && !/setup|config/i.test(word));

export interface OwnWords {
  /** The suite's `args` in their own order. A selection takes the place of the paths among them. */
  words: string[];
  /** Whether the suite narrows its tests by paths. */
  hasPaths: boolean;
}

export function ownWords(request: RunRequest, syntax: OptionSyntax, ...unwanted: RegExp[]): OwnWords {
  const isUnwanted = (option: Option): boolean => withoutOptions([option], ...unwanted).length === 0;
  const isFlag = (option: Option): boolean => isUnwanted(option) || /^--(no|enable)-/.test(option[0]);
  const read = readArguments(request.suite.args, { isPath: isSurelyTests, ...syntax }, isFlag);
  const words = read.flatMap((each) => {
    if (typeof each !== "string") return isUnwanted(each) ? [] : each;
    return request.selection ? [] : expanded(request, each);
  });
  return { words, hasPaths: read.some((each) => typeof each === "string") };
}

export function selectedFiles({ selection }: RunRequest): string[] {
  return selection?.files.map((file) => (file.startsWith("-") ? `./${file}` : file)) ?? [];
}

/** The selection with absolute paths, for a reporter that makes it inside the runner. Null stands for all. */
export function selectionInRoom({
  suite,
  room,
  selection,
}: RunRequest): { files: string[] | null } & Pick<Selection, "tests"> {
  const absolute = (file: string): string => path.join(room.root, suite.cwd, file);
  const tests = selection?.tests?.map(({ file, name }) => ({ file: absolute(file), name })) ?? null;
  return { files: selection?.files.map(absolute) ?? null, tests };
}

/**
 * The files to ask a runner for the related tests of; a test file is related to itself. Null where the suite narrows
 * its tests by paths or starts the runner its own way, since that mode would drop either.
 */
export function relatedPaths({ suite, selection }: RunRequest, { hasPaths }: OwnWords): string[] | null {
  if (!selection?.related || suite.command || hasPaths) return null;
  return [...selection.files, ...selection.related].map((file) => `./${file}`);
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

/**
 * The test files of a runner whose paths are filters, which may also name the source whose tests are meant. `usual` are
 * the globs that it goes by itself, without their endings.
 */
export function scriptTestFiles(usual: string[], syntax: OptionSyntax): Runner["testFiles"] {
  return ({ cwd, args }) => {
    const named = namedTestFiles(splitArguments(args, syntax).paths.filter(isNamedLikeATest), SCRIPT_EXTENSIONS);
    return underFolder(cwd, [...usual.map((name) => `${name}.${SCRIPT_EXTENSIONS}`), ...named]);
  };
}

/** What the package managers load before they run a `test` script. */
export const PACKAGE_MANAGER_STEERING = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs"];

export const BABEL_STEERING = ["babel.config.*", ".babelrc", ".babelrc.*", ".swcrc"];

/** The suite's own name filter gives way to a selection of tests. */
export function replacedByFullName(selection: Selection | null): RegExp[] {
  return selection?.tests ? [/^(-t|--testNamePattern|--test-name-pattern)$/] : [];
}

/** For runners that match a test's titles joined by spaces, or by " > ". */
export function fullNameOption(selection: Selection | null): string[] {
  const names = selection?.tests?.map(({ name }) => escapeRegExp(name).replaceAll(" > ", " (?:> )?"));
  return names ? [`--testNamePattern=(?:^| )(?:${unique(names).join("|")})$`] : [];
}
