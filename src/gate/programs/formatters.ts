import { isFolder, realPath } from "../disk.ts";
import { filesUnder, glob } from "../listing.ts";
import { isAmong } from "../names.ts";
import { expandBraces } from "../shell/braces.ts";
import { hasWildcards } from "../wildcard.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";
import type { Options } from "./options.ts";

interface Formatter {
  /** The files that it takes from a folder. */
  files: RegExp;
  /** Options or subcommands, one of which makes it write. Without this, it always does. */
  when?: string;
  unless?: string;
  /** Given no path, it takes the current folder. */
  defaultsToHere?: boolean;
  /** Whether it only tidies, as a formatter or a linter does. */
  tidies?: (options: Options) => boolean;
  /** Its own options that take a value. */
  valued?: string;
  /** Operands before the paths, such as a pattern and its replacement. */
  skip?: number;
}

const SCRIPTS = /\.[cm]?[jt]sx?$/;
const WEB = /\.([cm]?[jt]sx?|json|css|html|md|ya?ml|vue)$/;
const PYTHON = /\.pyi?$/;
const CHECK_ONLY = "--check --check-only --diff --dry-run";
const SUBCOMMANDS = "check format lint fmt run scan";
const VALUED =
  "--config --ignore-path --exclude --extend-exclude --ignore-pattern --ext --rule --select --ignore --line-length --profile --target-version --log-level --parser --plugin";

function targetsOf(call: ProgramCall, operand: string): string[] {
  if (operand.endsWith("/...")) return [operand.slice(0, -3)];
  return expandBraces(operand, call.scope.trace).flatMap((each) =>
    hasWildcards(each) ? glob(each, call.cwd, call.ground) : [each],
  );
}

const always = (): boolean => true;

function isFrozen(call: ProgramCall, file: string): boolean {
  return call.ground.holdsFrozen(realPath(call.path(file)));
}

/** Tidying a project is everyday work. The check after the call tells what it did to a test. */
function takesSourceToo(call: ProgramCall, targets: string[], files: RegExp): boolean {
  return targets
    .flatMap((target) => (isFolder(call.path(target)) ? filesUnder(target, call.cwd, call.ground, true) : [target]))
    .some((file) => files.test(file) && !isFrozen(call, file));
}

function formatter(tool: Formatter): Program {
  const { files, when, unless = CHECK_ONLY, defaultsToHere = false, tidies, valued = "", skip = 0 } = tool;
  return (call) => {
    const options = call.options({ valued: `${VALUED} ${valued}` });
    const [first = ""] = options.operands;
    const writes = when === undefined || options.has(when) || isAmong(when, first);
    if (!writes || options.has(`${unless} --help --version`)) return;
    const operands = options.operands.slice(isAmong(SUBCOMMANDS, first) ? 1 : skip);
    const paths = operands.length === 0 && defaultsToHere ? ["."] : operands;
    const targets = paths.flatMap((operand) => targetsOf(call, operand));
    // An agent that may add to a test file must be able to format it.
    const mayTidy = call.ground.policy.takesRequests || targets.includes(".");
    const isHarmless = tidies?.(options) && (mayTidy || takesSourceToo(call, targets, files));
    for (const target of targets) {
      if (isFolder(call.path(target))) call.rewrite([target], (file) => !isHarmless && files.test(file));
      else if (!(isHarmless && isFrozen(call, target))) call.write([target]);
    }
  };
}

export const FORMATTERS: Programs = {
  prettier: formatter({ files: WEB, when: "--write -w", unless: "--help", tidies: always }),
  biome: formatter({
    files: WEB,
    when: "--write --fix --apply --apply-unsafe",
    defaultsToHere: true,
    tidies: always,
  }),
  "eslint oxlint standard xo": formatter({ files: SCRIPTS, when: "--fix", defaultsToHere: true, tidies: always }),
  jscodeshift: formatter({ files: SCRIPTS, unless: "-d --dry" }),
  black: formatter({ files: PYTHON, tidies: always }),
  pyupgrade: formatter({ files: PYTHON }),
  isort: formatter({ files: PYTHON, unless: `${CHECK_ONLY} -c`, tidies: always }),
  ruff: formatter({
    files: PYTHON,
    when: "format --fix --fix-only --add-noqa",
    defaultsToHere: true,
    tidies: always,
  }),
  "autopep8 yapf autoflake docformatter": formatter({ files: PYTHON, when: "-i --in-place" }),
  "2to3": formatter({ files: PYTHON, when: "-w --write" }),
  "gofmt goimports gofumpt": formatter({
    files: /\.go$/,
    when: "-w",
    valued: "-r",
    tidies: (options) => !options.has("-r"),
  }),
  rustfmt: formatter({ files: /\.rs$/ }),
  "clang-format": formatter({ files: /\.(c|cc|cpp|h|hpp|java)$/, when: "-i" }),
  shfmt: formatter({ files: /\.(sh|bash|bats)$/, when: "-w --write" }),
  rubocop: formatter({
    files: /\.rb$/,
    when: "-a -A --autocorrect --autocorrect-all",
    defaultsToHere: true,
    tidies: always,
  }),
  "ast-grep sg": formatter({
    files: /./,
    when: "-U --update-all",
    valued: "-p --pattern -r --rewrite -l --lang",
    defaultsToHere: true,
  }),
  "replace-in-file rpl": formatter({ files: /./, unless: "--dry --dry-run", skip: 2 }),
  codespell: formatter({ files: /./, when: "-w --write-changes", defaultsToHere: true }),
};
