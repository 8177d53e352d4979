import {
  type AndOr,
  type Case,
  type For,
  forEachChild,
  type If,
  type Pipeline,
  parse,
  type Select,
  type SyntaxNode,
  type While,
} from "unbash";
import { type Effect, UNKNOWN } from "../effects.ts";
import type { Ground } from "../ground.ts";
import { MAX_NESTING, MAX_SCRIPT_LENGTH, PastLimit, within } from "../limits.ts";
import { sample } from "../listing.ts";
import { mightWrite } from "../programs/table.ts";
import { readArgv, readCommand, withRedirections } from "./command.ts";
import { chosenBranches } from "./filters.ts";
import { CallTrace, firstScope, fork, NO_TEXT, type Scope, type Text } from "./scope.ts";
import { expandText, expandWord } from "./words.ts";

function readChildren(node: SyntaxNode, scope: Scope, read = readNode): Text {
  const outputs: Text[] = [];
  forEachChild(node, (child) => outputs.push(read(child, scope)));
  return scope.trace.joined(outputs);
}

/** Reads a branch that may or may not run. */
function readPossible(node: SyntaxNode, scope: Scope): Text {
  const output = readNode(node, scope);
  scope.continued = false;
  return output;
}

function readBranches(node: AndOr | If | Case, scope: Scope): Text {
  const chosen = chosenBranches(node, scope);
  if (!chosen) return readChildren(node, scope, readPossible);
  return scope.trace.joined(chosen.map((branch) => readNode(branch, scope)));
}

function readPipeline({ commands }: Pipeline, scope: Scope): Text {
  if (commands.length === 1 && commands[0]) return readNode(commands[0], scope);
  return commands.reduce((stdin, command) => readNode(command, fork(scope, { stdin })), scope.stdin);
}

function readFor({ name, wordlist, body }: For | Select, scope: Scope): Text {
  const words = wordlist?.flatMap((word) => expandWord(word, scope)) ?? scope.variables.get("@") ?? [];
  const outputs = sample(words.length > 0 ? words : [UNKNOWN], scope.cwd, scope.trace.ground).map((word) => {
    scope.variables.set(name.value, [word]);
    scope.loopVariable = name.value;
    return readPossible(body, scope);
  });
  scope.loopVariable = undefined;
  return scope.trace.joined(outputs);
}

/** The name that a loop's condition reads each line into. */
function nameRead(node: SyntaxNode): string | undefined {
  if (node.type === "Command") return node.name?.value === "read" ? (node.args.at(-1)?.text ?? "REPLY") : undefined;
  let name: string | undefined;
  forEachChild(node, (child) => {
    name ??= nameRead(child);
  });
  return name;
}

function readWhile(loop: While, scope: Scope): Text {
  const loopVariable = nameRead(loop.clause);
  if (loopVariable === undefined) return readChildren(loop, scope, readPossible);
  const lines = sample(scope.stdin().trimEnd().split("\n"), scope.cwd, scope.trace.ground);
  return scope.trace.joined(
    lines.map((line) => readChildren(loop, fork(scope, { stdin: () => line, sweeping: true, loopVariable }))),
  );
}

function readShape(node: SyntaxNode, scope: Scope): Text {
  switch (node.type) {
    case "Command":
      return readCommand(node, scope);
    case "Statement": {
      if (node.background) scope.trace.emit({ kind: "detach" });
      const output = readNode(node.command, node.background ? fork(scope) : scope);
      scope.cwd = scope.cwdIfFailed ?? scope.cwd;
      scope.cwdIfFailed = undefined;
      return output;
    }
    case "Pipeline":
      return readPipeline(node, scope);
    case "Redirected":
      return withRedirections(node.redirects, scope, () => readNode(node.command, scope));
    case "Subshell":
      return nested(scope, () => readChildren(node, fork(scope)));
    case "For":
    case "Select":
      return nested(scope, () => readFor(node, scope));
    case "While":
      return nested(scope, () => readWhile(node, scope));
    case "Function":
      scope.functions.set(node.name.value, node.body);
      return NO_TEXT;
    case "Word":
      expandText(node, scope);
      return NO_TEXT;
    case "Script":
    case "BraceGroup":
      return nested(scope, () => readChildren(node, scope));
    case "AndOr":
    case "If":
    case "Case":
      return nested(scope, () => readBranches(node, scope));
    default:
      return readChildren(node, scope);
  }
}

function nested(scope: Scope, read: () => Text): Text {
  scope.trace.depth += 1;
  within(MAX_NESTING, scope.trace.depth, "levels of nesting");
  const output = read();
  scope.trace.depth -= 1;
  return output;
}

function readNode(node: SyntaxNode, scope: Scope): Text {
  if (scope.continued) return NO_TEXT;
  scope.trace.spend(0, 1);
  if (node.type === "Script") scope.trace.syntaxError ??= node.errors?.[0]?.message;
  return readShape(node, scope);
}

/** The parser reads a substitution again at each level, so deep ones are refused before it starts. */
function checkNesting(source: string): void {
  let depth = 0;
  for (const [token] of source.matchAll(/[$<>]\(|\$\{|[)}]/g)) {
    depth = token.length > 1 ? depth + 1 : Math.max(0, depth - 1);
    within(MAX_NESTING, depth, "levels of nesting");
  }
}

function readScript(source: string, scope: Scope): Text {
  const { trace } = scope;
  within(MAX_SCRIPT_LENGTH, source.length, "characters");
  trace.spend(1, source.length);
  checkNesting(source);
  const outer = trace.syntaxError;
  trace.syntaxError = undefined;
  const output = readNode(parse(source), scope);
  if (trace.syntaxError !== undefined && mightWrite(source)) {
    const problem = `The command cannot be parsed (${trace.syntaxError}), and it might write.`;
    trace.effects.push({ kind: "forbidden", rule: "unreadable", problem });
  }
  trace.syntaxError = outer;
  return output;
}

/** What a shell command would do, as far as its text and the disk can tell. */
export function shellEffects(command: string, cwd: string, ground: Ground): Effect[] {
  const trace = new CallTrace(ground, {
    node: readNode,
    script: readScript,
    command: (argv, scope) => {
      scope.trace.spend(1, argv.length);
      return nested(scope, () => readArgv(argv, scope));
    },
  });
  try {
    readScript(command, firstScope(trace, cwd));
    for (const { script, scope } of trace.traps) readScript(script, scope);
  } catch (error) {
    if (!(error instanceof PastLimit)) throw error;
    trace.effects.push({ kind: "forbidden", rule: "unreadable", problem: error.message });
  }
  return trace.effects;
}
