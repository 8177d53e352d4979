import type { Assignment, Command, Redirection } from "unbash";
import { absolute } from "../disk.ts";
import type { NewText } from "../effects.ts";
import { ProgramCall } from "../programs/invocation.ts";
import { noteEffects } from "../programs/table.ts";
import { BUILTINS } from "./builtins.ts";
import { fork, NO_TEXT, type Scope, type Text } from "./scope.ts";
import { expandHereDoc, expandText, expandWord } from "./words.ts";

const MAKE_NO_FOLDERS = new Set(["echo", "printf", "cat", "ls", "pwd", "grep", "true"]);
const FILTERS = new Set(["grep", "egrep", "rg", "tac", "head", "tail", "sort", "shuf", "uniq", "tr"]);

function assign({ name, value, append, index }: Assignment, scope: Scope): void {
  const old = append || index ? (scope.variables.get(name) ?? []) : [];
  scope.trace.spend(0, old.length);
  if (value.type === "ArrayValue") {
    scope.variables.set(name, [...old, ...value.elements.flatMap((word) => expandWord(word, scope))]);
  } else {
    const text = expandText(value, scope);
    scope.variables.set(name, index ? [...old, text] : [old.join("") + text]);
  }
}

function inputOf(redirection: Redirection, scope: Scope): Text | undefined {
  if (redirection.type === "HereDoc") {
    const body = expandHereDoc(redirection, scope);
    return () => body;
  }
  if (!redirection.target || redirection.operator.includes(">")) return undefined;
  const text = expandText(redirection.target, scope);
  return redirection.type === "HereString" ? () => `${text}\n` : scope.trace.read(scope.cwd, text);
}

function filesWritten(redirection: Redirection, scope: Scope): string[] {
  if (redirection.type !== "Redirect" || !redirection.target || !redirection.operator.includes(">")) return [];
  const files = expandWord(redirection.target, scope);
  return files.filter((file) => file !== "" && !(redirection.operator === ">&" && /^(\d+|-)$/.test(file)));
}

export function withRedirections(redirections: readonly Redirection[], scope: Scope, run: () => Text): Text {
  const { trace, cwd, stdin } = scope;
  let sink: { file: string; appends: boolean; effect: { path: string; text?: NewText } } | undefined;
  for (const redirection of redirections) {
    scope.stdin = inputOf(redirection, scope) ?? scope.stdin;
    for (const file of filesWritten(redirection, scope)) {
      const effect = { kind: "write" as const, path: absolute(cwd, file) };
      trace.emit(effect);
      const { descriptor, operator } = redirection;
      const isStdout = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
      if (isStdout) sink = { file, effect, appends: operator.endsWith(">>") };
    }
  }
  const output = run();
  scope.stdin = stdin;
  if (!sink) return output;
  sink.effect.text = trace.written(sink.effect.path, output, sink.appends);
  const before = (sink.appends && trace.draft(cwd, sink.file)) || NO_TEXT;
  trace.setDraft(cwd, sink.file, trace.joined([before, output]));
  return NO_TEXT;
}

function callFunction(name: string, args: string[], scope: Scope): Text | undefined {
  const body = scope.functions.get(name);
  if (!body) return undefined;
  const outer = scope.variables.get("@") ?? [];
  scope.variables.set("@", args);
  // One pass shows what a recursive function does.
  scope.functions.delete(name);
  const output = scope.trace.walker.node(body, scope);
  scope.functions.set(name, body);
  scope.variables.set("@", outer);
  return output;
}

function callAlias(name: string, args: string[], scope: Scope): Text | undefined {
  const text = scope.aliases.get(name);
  if (text === undefined) return undefined;
  const inner = fork(scope);
  inner.aliases.delete(name);
  inner.variables.set("@", args);
  return scope.trace.walker.script(`${text} "$@"`, inner);
}

export function readArgv([name, ...args]: string[], scope: Scope): Text {
  if (name === undefined) return NO_TEXT;
  const output = callAlias(name, args, scope) ?? callFunction(name, args, scope) ?? BUILTINS.get(name)?.(args, scope);
  if (output) return output;
  const call = new ProgramCall(name, args, scope);
  noteEffects(call);
  scope.trace.mayHaveMadeFolders ||= !MAKE_NO_FOLDERS.has(call.program);
  scope.trace.isRough ||= FILTERS.has(call.program);
  return call.output;
}

export function readCommand(command: Command, scope: Scope): Text {
  const argv = (command.name ? [command.name, ...command.args] : []).flatMap((arg) => {
    if (arg.type === "Word") return expandWord(arg, scope);
    // The parser takes an alias's definition for an assignment.
    if (command.name?.text === "alias" && arg.value.type !== "ArrayValue")
      return [`${arg.name}=${expandText(arg.value, scope)}`];
    assign(arg, scope);
    return [];
  });
  const assignments = command.prefix.filter((each) => each.type === "Assignment");
  return withRedirections(command.redirects, scope, () => {
    // Before a program, an assignment is for that program alone.
    const isOwn = assignments.length === 0 || argv[0] === undefined || BUILTINS.has(argv[0]);
    const inner = isOwn ? scope : fork(scope);
    for (const assignment of assignments) assign(assignment, inner);
    return scope.trace.walker.command(argv, inner);
  });
}
