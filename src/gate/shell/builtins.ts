import path from "node:path";
import { isFolder } from "../disk.ts";
import { isKnown, UNKNOWN } from "../effects.ts";
import { byName } from "../names.ts";
import { parseOptions } from "../programs/options.ts";
import { folderFrom, NO_TEXT, type Scope, type Text } from "./scope.ts";

/** A command that changes the shell which runs it. */
type Builtin = (args: string[], scope: Scope) => Text;

function silent(change: (args: string[], scope: Scope) => void): Builtin {
  return (args, scope) => {
    change(args, scope);
    return NO_TEXT;
  };
}

function changeFolder(args: string[], scope: Scope): void {
  const [folder = scope.variables.get("HOME")?.[0] ?? UNKNOWN] = parseOptions(args).operands;
  const target = folderFrom(scope.cwd, folder === "-" ? (scope.variables.get("OLDPWD")?.[0] ?? UNKNOWN) : folder);
  const mustFail = isKnown(target) && !scope.trace.mayHaveMadeFolders && !isFolder(target);
  if (mustFail) scope.cwdIfFailed ??= scope.cwd;
  scope.variables.set("OLDPWD", [scope.cwd]);
  scope.cwd = isKnown(target) ? path.resolve(target) : target;
}

function readLine(args: string[], scope: Scope): void {
  const names = parseOptions(args, { valued: "-d -n -N -p -t -u" }).operands;
  const line = (scope.stdin().split("\n", 1)[0] || UNKNOWN).trim();
  const fields = names.length > 1 ? line.split(/\s+/) : [line];
  for (const [index, name] of (names.length > 0 ? names : ["REPLY"]).entries()) {
    scope.variables.set(name, [fields[index] ?? UNKNOWN]);
  }
}

function readLines(args: string[], scope: Scope): void {
  const [name = "MAPFILE"] = parseOptions(args, { valued: "-d -n -O -s -u" }).operands;
  scope.variables.set(name, scope.stdin().trimEnd().split("\n"));
}

function define(args: string[], set: (name: string, value: string) => void): void {
  for (const arg of args) {
    const [, name, value] = /^([\w.-]+)=(.*)$/s.exec(arg) ?? [];
    if (name !== undefined && value !== undefined) set(name, value);
  }
}

function source([file = ""]: string[], scope: Scope): Text {
  const script = file === "/dev/stdin" ? scope.stdin : scope.trace.draft(scope.cwd, file);
  return script ? scope.trace.walker.script(script(), scope) : NO_TEXT;
}

/** `command cd` and `builtin cd` still move this shell. */
function bypassFunctions(args: string[], scope: Scope): Text {
  const options = parseOptions(args, { stopAtOperand: true });
  if (options.has("-v -V")) return () => `${options.operands.join("\n")}\n`;
  const { functions } = scope;
  scope.functions = new Map();
  const output = scope.trace.walker.command(options.operands, scope);
  scope.functions = functions;
  return output;
}

function pushFolder(args: string[], scope: Scope): void {
  scope.pushedFolders.push(scope.cwd);
  changeFolder(args, scope);
}

function popFolder(_: string[], scope: Scope): void {
  scope.cwd = scope.pushedFolders.pop() ?? scope.cwd;
}

/** After `cd missing || exit`, nothing runs in the old folder. */
function exit(_: string[], scope: Scope): void {
  scope.cwdIfFailed = undefined;
}

function skipTurn(_: string[], scope: Scope): void {
  scope.continued = scope.loopVariable !== undefined;
}

export const BUILTINS = byName<Builtin>({
  cd: silent(changeFolder),
  pushd: silent(pushFolder),
  popd: silent(popFolder),
  exit: silent(exit),
  continue: silent(skipTurn),
  read: silent(readLine),
  "mapfile readarray": silent(readLines),
  set: silent((args, scope) => args.includes("--") && scope.variables.set("@", args.slice(args.indexOf("--") + 1))),
  shift: silent(([by = "1"], { variables }) => variables.set("@", variables.get("@")?.slice(Number(by)) ?? [])),
  alias: silent((args, scope) => define(args, (name, value) => scope.aliases.set(name, value))),
  trap: silent(([script = ""], scope) => scope.trace.traps.push({ script, scope })),
  eval: (args, scope) => scope.trace.walker.script(args.join(" "), scope),
  "source .": source,
  "command builtin": bypassFunctions,
  "export declare typeset local readonly": silent((args, scope) =>
    define(args, (name, value) => scope.variables.set(name, [value])),
  ),
});
