import { isFolder } from "../disk.ts";
import { expandBraces, glob } from "../listing.ts";
import { hasWildcards } from "../wildcard.ts";
import type { Invocation, Program, Programs } from "./invocation.ts";
import { isAmong } from "./options.ts";

interface Formatter {
  /** The files that it takes from a folder. */
  files: RegExp;
  /** Options or subcommands, one of which makes it write. Without this, it always does. */
  when?: string;
  unless?: string;
  /** Given no path, it takes the current folder. */
  defaultsToHere?: boolean;
}

const SCRIPTS = /\.[cm]?[jt]sx?$/;
const WEB = /\.([cm]?[jt]sx?|json|css|html|md|ya?ml|vue)$/;
const PYTHON = /\.pyi?$/;
const CHECK_ONLY = "--check --check-only --diff --dry-run";
const SUBCOMMANDS = "check format lint fmt";
const VALUED =
  "--config --ignore-path --exclude --extend-exclude --ignore-pattern --ext --rule --select --ignore --line-length --profile --target-version --log-level --parser --plugin";

function targetsOf(call: Invocation, operand: string): string[] {
  if (operand.endsWith("/...")) return [operand.slice(0, -3)];
  return expandBraces(operand).flatMap((each) => (hasWildcards(each) ? glob(each, call.cwd, call.ground) : [each]));
}

function formatter({ files, when, unless = CHECK_ONLY, defaultsToHere = false }: Formatter): Program {
  return (call) => {
    const options = call.options({ valued: VALUED });
    const [first = ""] = options.operands;
    const writes = when === undefined || options.has(when) || isAmong(when, first);
    if (!writes || options.has(`${unless} --help --version`)) return;
    const operands = options.operands.slice(isAmong(SUBCOMMANDS, first) ? 1 : 0);
    const paths = operands.length === 0 && defaultsToHere ? ["."] : operands;
    for (const target of paths.flatMap((operand) => targetsOf(call, operand))) {
      if (isFolder(call.path(target))) call.rewrite([target], (file) => files.test(file));
      else call.write([target]);
    }
  };
}

export const FORMATTERS: Programs = {
  prettier: formatter({ files: WEB, when: "--write -w", unless: "--help" }),
  biome: formatter({ files: WEB, when: "--write --fix --apply --apply-unsafe", defaultsToHere: true }),
  "eslint oxlint standard xo": formatter({ files: SCRIPTS, when: "--fix", defaultsToHere: true }),
  jscodeshift: formatter({ files: SCRIPTS, unless: "-d --dry" }),
  "black pyupgrade": formatter({ files: PYTHON }),
  isort: formatter({ files: PYTHON, unless: `${CHECK_ONLY} -c` }),
  ruff: formatter({ files: PYTHON, when: "format --fix --fix-only --add-noqa", defaultsToHere: true }),
  "autopep8 yapf autoflake docformatter": formatter({ files: PYTHON, when: "-i --in-place" }),
  "2to3": formatter({ files: PYTHON, when: "-w --write" }),
  "gofmt goimports gofumpt": formatter({ files: /\.go$/, when: "-w" }),
  rustfmt: formatter({ files: /\.rs$/ }),
  "clang-format": formatter({ files: /\.(c|cc|cpp|h|hpp|java)$/, when: "-i" }),
  shfmt: formatter({ files: /\.(sh|bash|bats)$/, when: "-w --write" }),
  rubocop: formatter({ files: /\.rb$/, when: "-a -A --autocorrect --autocorrect-all", defaultsToHere: true }),
  codespell: formatter({ files: /./, when: "-w --write-changes", defaultsToHere: true }),
};
