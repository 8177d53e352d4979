/** What the names in a script say about its steps. A wrong guess here costs speed or detail, and never drops a step. */
import { checkerIn } from "../../runners/command/checkers.ts";
import { programName, valuesOf, type Word } from "../../runners/common/words.ts";
import { isPackageManager, reachesOtherPackages } from "./calls.ts";
import type { ShellStep } from "./nodes.ts";

const wordIn = (names: string): RegExp => new RegExp(`(^|[^a-z])(${names})([^a-z]|$)`, "i");

const BUILD_NAME = wordIn(
  "(re|pre)?build|compile|bundle|generate|codegen|gen|transpile|transform|prepare|prepack|copy|clean|install",
);
const SERVICE_NAME = wordIn("set-?up|init|seed|migrate|start|up|serve|server|wait|sync|reset|create|push|deploy");
const TEARDOWN_NAME = wordIn("clean(up)?|tear-?down|stop|down|kill|drop");
const CHECK_NAME = wordIn("tests?|specs?|checks?|lint|verify|validate|audit|(type|format|fmt)\\w*|e2e|unit|smoke");
const STATIC_NAME = wordIn("lint|checks?|type-?check");

const BUILDER =
  /^(tsup|tsdown|babel|swc|rollup|rolldown|esbuild|webpack|unbuild|tshy|microbundle|coffee|peggy|node-gyp|bundt|pkgroll)$/;
const FILE_PROGRAM = /^(rm|rimraf|del(-cli)?|premove|trash|mkdirp?|cp|cpy|ncp|copyfiles|mv|ln|touch|chmod|shx)$/;
const TEST_PROGRAM =
  /^(uvu|karma|jasmine|borp|nodeunit|vows|bats|qunit|lab|cypress|testcafe|wdio|wtr|web-test-runner|cucumber(-js)?|tox|covert|istanbul)$/;
/** A runner's name among their words is a task, a file, or a command for another machine. */
const NEVER_WRAPS =
  /^(echo|printf|make|just|grunt|gulp|wireit|is-ci|docker(-compose)?|podman|ssh|kubectl|nodemon|watch|git|test|\[|xargs|find)$/;

const SHELL_STATE = /^(export|unset|set|\.|source|cd|pushd|popd|umask|ulimit|trap|eval|\w+=.*)$/s;
const UPLOAD = /\b(coveralls|codecov|codeclimate-test-reporter|semantic-release|(npm|pnpm|yarn) publish|git push)\b/;
const FORMATTER = /^\s*(npx )?\S*(tap|faucet|tee|cat|pretty|bunyan|pino|nyan|coveralls|codecov)/;
const COVERAGE_READER = /^(npx )?((nyc|c8|istanbul) (report|check-cover\w*)|deno coverage|lcov)\b/;

const programOf = (words: readonly Word[]): string => programName(words[words[0]?.value === "npx" ? 1 : 0]?.value);

/** The program and its first plain words: `db:seed` of `npm run db:seed`, or the file that `node` runs. */
function gistOf({ words, text }: ShellStep): string {
  if (words.length === 0) return text;
  const plain = valuesOf(words).filter((word) => !word.startsWith("-") && word !== "npx");
  const takesTask =
    isPackageManager(plain[0]) || reachesOtherPackages(plain) || /docker|compose|prisma/.test(plain[0] ?? "");
  return plain.slice(0, takesTask ? 6 : 2).join(" ");
}

/** `test/seed.js` prepares, while `seed.test.js` and `check-build` check. */
function isNamed(names: RegExp, gist: string): boolean {
  return names.test(gist) && !/[._-](test|spec)\.[cm]?[jt]s$/.test(gist) && !STATIC_NAME.test(gist);
}

/** Of a name that starts with `test`, the last part tells: `test:db:setup` prepares, and `test:setup-page` tests. */
export function isNamedAsPreparation(script: string): boolean {
  const telling = script.startsWith("test") ? (/(set-up|clean-up|[a-z]*)$/i.exec(script)?.[0] ?? "") : script;
  return [BUILD_NAME, SERVICE_NAME, TEARDOWN_NAME].some((names) => isNamed(names, telling));
}

export function canWrap(words: readonly Word[]): boolean {
  const program = programOf(words);
  const isKnown = [NEVER_WRAPS, BUILDER, FILE_PROGRAM, TEST_PROGRAM, SHELL_STATE].some((names) => names.test(program));
  return !isKnown && !checkerIn([program]) && !isPackageManager(program) && !reachesOtherPackages(valuesOf(words));
}

/** The scripts that a word may name: `test`, or both of `--targets=lint,test`. */
export const tasksIn = (word: string): string[] => word.replace(/^(--targets?|-t)=/, "").split(",");

/** What may be scripts that other packages run, as under `pnpm -r test`, `turbo run test` and `cd api && npm test`. */
export function tasksElsewhere({ words, cwd }: ShellStep): string[] {
  const values = valuesOf(words);
  const isElsewhere = reachesOtherPackages(values) || (cwd !== "." && isPackageManager(values[0]));
  return isElsewhere ? values.flatMap(tasksIn) : [];
}

export const runsOtherPackagesTests = (step: ShellStep): boolean => tasksElsewhere(step).includes("test");

export const setsShellState = ({ words }: ShellStep): boolean => SHELL_STATE.test(words[0]?.value ?? "");

export const endsShell = ({ words }: ShellStep): boolean => /^(exit|wait|kill|false)$/.test(words[0]?.value ?? "");

export const onlyPrints = ({ words, tail }: ShellStep): boolean =>
  /^(echo|printf|true|:)$/.test(words[0]?.value ?? "") && !/\||>(?!&)/.test(tail);

/** What follows a runner only formats its output, or acts once it has failed. The suite does without that. */
export function isOnlyForShow(tail: string): boolean {
  const [redirections = "", ...stages] = (tail.split("||")[0] ?? "").split("|");
  return !/<|>(?!&|\s*\/dev\/null)/.test(redirections) && stages.every((stage) => FORMATTER.test(stage));
}

export const uploads = ({ text }: ShellStep): boolean => UPLOAD.test(text);

export const neverEnds = ({ words }: ShellStep): boolean =>
  valuesOf(words).some((word) => /^(nodemon|--watch(All)?(=true)?)$/.test(word));

export const readsCoverage = ({ text }: ShellStep): boolean => COVERAGE_READER.test(text);

export const measuresCoverage = (wrapper: string): boolean => /(^|[\s(/])(nyc|c8)(\s|$)/.test(wrapper);

export const handlesFiles = ({ words }: ShellStep): boolean => FILE_PROGRAM.test(programOf(words));

/** It leaves only files behind, so it need not share a shell with the tests. */
export function builds(step: ShellStep): boolean {
  const gist = gistOf(step);
  const isBuilder = BUILDER.test(programOf(step.words)) || gist === "make";
  return step.words.length > 0 && (isBuilder || handlesFiles(step) || isNamed(BUILD_NAME, gist));
}

export const prepares = (step: ShellStep): boolean => builds(step) || isNamed(SERVICE_NAME, gistOf(step));

export const tidiesUp = (step: ShellStep): boolean => handlesFiles(step) || isNamed(TEARDOWN_NAME, gistOf(step));

/** The `test` script's own name says nothing about one of its steps. */
export function looksLikeACheck(step: ShellStep): boolean {
  const script = step.scripts[0] ?? "";
  return CHECK_NAME.test(gistOf(step)) || (script !== "test" && CHECK_NAME.test(script));
}

export const isTestProgram = ({ words }: ShellStep): boolean => TEST_PROGRAM.test(programOf(words));
