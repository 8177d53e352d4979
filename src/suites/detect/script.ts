import path from "node:path";
import picomatch from "picomatch";
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** A word without its quotes, and as it was written. */
export interface Word {
  value: string;
  text: string;
}

/** One command of a package's script, without the programs that only launch it. */
export interface Step {
  /** The script that holds it, then the scripts that led there. */
  scripts: string[];
  /** From the package's folder; a `cd` changes it. */
  cwd: string;
  env: Record<string, string>;
  words: Word[];
}

const MAX_SCRIPT_LENGTH = 10_000;
const MAX_STEPS = 200;

const LAUNCHER = /^(cross-env|env|npx|pnpx|c8|nyc|time)$/;
const LAUNCHER_TAKES_VALUE =
  /^(-[rxnop]|--(reporter|include|exclude|extension|require|lines|branches|functions|statements|config|src|reports?-dir|temp-dir(ectory)?|package))$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const OTHER_PACKAGES = /^(-r|-ws?|-F|-C|--(recursive|workspaces?|filter|prefix|cwd|dir)(=.*)?|workspaces?)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?|concurrently)$/;

/** The commands that run when all goes well: not what follows `||`, nor what formats a pipe's output. */
function commandsIn(node: SyntaxNode, found: Command[] = []): Command[] {
  if (node.type === "Command") {
    found.push(node);
  } else if (node.type === "Pipeline" || node.type === "AndOr") {
    const taken = node.commands.filter((_, index) => index === 0 || node.operators[index - 1] === "&&");
    for (const command of taken) commandsIn(command, found);
  } else {
    forEachChild(node, (child) => void commandsIn(child, found));
  }
  return found;
}

function dropOptions(words: Word[]): void {
  while (words[0]?.value.startsWith("-")) words.splice(0, LAUNCHER_TAKES_VALUE.test(words[0].value) ? 2 : 1);
}

function unwrap(command: Command): Pick<Step, "env" | "words"> {
  const words = [...command.prefix, command.name, ...command.args].flatMap((node): Word[] => {
    if (node?.type === "Word") return [{ value: node.value, text: node.text }];
    if (node?.type !== "Assignment" || node.value.type !== "Word") return [];
    return [{ value: `${node.name}=${node.value.value}`, text: node.text }];
  });
  const env: Step["env"] = {};
  for (;;) {
    const [first = "", second] = words.map(({ value }) => value);
    const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(first) ?? [];
    const isExec = PACKAGE_MANAGER.test(first) && second === "exec";
    if (!name && !isExec && !LAUNCHER.test(first)) return { env, words };
    // A suite's `env` is not expanded, so what a value takes from another variable is left out.
    if (name) env[name] = value.replace(/\$\{[^}]*\}|\$\w+/g, "").trim();
    words.splice(0, isExec ? 2 : 1);
    dropOptions(words);
  }
}

class Expansion {
  readonly steps: Step[] = [];
  private readonly scripts: Record<string, unknown>;
  private budget = MAX_STEPS;

  constructor(scripts: Record<string, unknown>) {
    this.scripts = scripts;
  }

  /** `caller.words` are the arguments that are passed on to the script's last command. */
  run(name: string, caller: Step): void {
    const source = this.scripts[name];
    if (typeof source !== "string" || source.length > MAX_SCRIPT_LENGTH || caller.scripts.includes(name)) return;
    this.run(`pre${name}`, { ...caller, words: [] });
    const commands = commandsIn(parse(source));
    let { cwd } = caller;
    for (const command of commands) {
      if (this.budget-- <= 0) return;
      const { env, words } = unwrap(command);
      if (command === commands.at(-1)) words.push(...caller.words);
      if (words[0]?.value === "cd") cwd = path.posix.join(cwd, words[1]?.value ?? ".");
      else this.follow({ scripts: [name, ...caller.scripts], cwd, env: { ...caller.env, ...env }, words });
    }
  }

  private follow(step: Step): void {
    const [program = "", ...args] = step.words.map(({ value }) => value);
    if (SCRIPT_RUNNER.test(program)) {
      for (const name of this.named(args)) this.run(name, { ...step, words: [] });
    } else if (PACKAGE_MANAGER.test(program) || (program === "node" && args[0] === "--run")) {
      const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
      const at = args.findIndex((word) => !/^(-.*|run|run-script)$/.test(word));
      const name = args[at] ?? "";
      if (step.cwd !== "." || own.some((word) => OTHER_PACKAGES.test(word))) this.steps.push(step);
      else if (name in this.scripts) this.run(name, { ...step, words: passedOn(program, step.words.slice(at + 2)) });
      else this.steps.push({ ...step, words: step.words.slice(at + 1) });
    } else {
      this.steps.push(step);
    }
  }

  private named(patterns: string[]): string[] {
    const asPath = (name: string): string => name.replaceAll(":", "/");
    return patterns
      .map((pattern) => pattern.replace(/^(npm|pnpm|yarn)(:| run | )/, ""))
      .filter((pattern) => /^\w/.test(pattern))
      .flatMap((pattern) =>
        Object.keys(this.scripts).filter((name) => picomatch.isMatch(asPath(name), asPath(pattern))),
      );
  }
}

/** npm keeps the options before `--` for itself. */
function passedOn(program: string, words: Word[]): Word[] {
  const dashes = words.findIndex(({ value }) => value === "--");
  if (dashes >= 0) return words.slice(dashes + 1);
  return program === "npm" ? words.filter(({ value }) => !value.startsWith("-")) : words;
}

/** The commands that `npm run NAME` comes down to, in order. */
export function stepsOf(scripts: Record<string, unknown>, name: string): Step[] {
  const expansion = new Expansion(scripts);
  expansion.run(name, { scripts: [], cwd: ".", env: {}, words: [] });
  return expansion.steps;
}
