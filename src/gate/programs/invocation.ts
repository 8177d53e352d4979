import path from "node:path";
import { absolute, below, realPath } from "../disk.ts";
import type { Effect, NewText, Removal } from "../effects.ts";
import type { Ground } from "../ground.ts";
import type { RuleId } from "../rules.ts";
import { folderFrom, fork, type Scope, type Text, UNKNOWN_TEXT } from "../shell/scope.ts";
import { type Options, parseOptions, type Syntax } from "./options.ts";

/** Says what a program would do, by calling the invocation's methods. */
export type Program = (call: ProgramCall) => void;

/** Each key lists the names of programs that behave alike, separated by spaces. */
export type Programs = Record<string, Program>;

interface Child {
  cwd?: string;
  variables?: Record<string, string[]>;
  stdin?: Text;
  sweeping?: boolean;
}

/** `/usr/bin/python3.12` is `python`, and `jest@29` and `bin/jest.js` are `jest`. */
export function programName(name: string): string {
  return path
    .basename(name)
    .toLowerCase()
    .replace(/(?<=.)@.*|\.(exe|cmd|[cm]?js)$/, "")
    .replace(/^(python|pypy|perl|ruby|php)[\d.]+$/, "$1");
}

/** One run of a program, with its words expanded. Paths given to its methods start from its folder. */
export class ProgramCall {
  readonly program: string;
  readonly cwd: string;
  readonly ground: Ground;
  output: Text = UNKNOWN_TEXT;

  constructor(
    readonly name: string,
    readonly args: string[],
    readonly scope: Scope,
  ) {
    this.program = programName(name);
    this.cwd = scope.cwd;
    this.ground = scope.trace.ground;
  }

  options(syntax?: Syntax): Options {
    return parseOptions(this.args, syntax);
  }

  path(file: string): string {
    return absolute(this.cwd, file);
  }

  /** Unseen files that land in such a folder, as `/tmp` may be, are not taken to reach into the project. */
  isAboveProject(folder: string): boolean {
    return Boolean(below(realPath(this.path(folder)), this.ground.root));
  }

  emit(effect: Effect): void {
    this.scope.trace.emit(effect);
  }

  /** `textOf` gets each file's absolute path. */
  write(files: string[], textOf?: (file: string) => NewText | undefined): void {
    for (const file of files.filter(Boolean).map((each) => this.path(each)))
      this.emit({ kind: "write", path: file, text: textOf?.(file) });
  }

  rewrite(files: string[], only?: (file: string) => boolean): void {
    for (const file of files.filter(Boolean)) this.emit({ kind: "rewrite", path: this.path(file), only });
  }

  remove(files: string[], removal: Removal): void {
    const how = removal === "named" && this.scope.sweeping ? "swept" : removal;
    for (const file of files.filter(Boolean)) this.emit({ kind: "remove", path: this.path(file), how });
  }

  forbid(rule: RuleId, problem: string): void {
    this.emit({ kind: "forbidden", rule, problem });
  }

  /** The text of these files in a row, or standard input if there are none. */
  input(files: string[]): Text {
    const { trace, stdin } = this.scope;
    if (files.length === 0) return stdin;
    return trace.joined(
      files.map((file) => (file === "-" || file === "/dev/stdin" ? stdin : trace.read(this.cwd, file))),
    );
  }

  /** A script that this same tool call wrote, or piped in. Scripts already on disk are not read. */
  script(file: string | undefined): Text | undefined {
    const isPiped = file === undefined || file === "-" || file === "/dev/stdin";
    return isPiped ? this.scope.stdin : this.scope.trace.draft(this.cwd, file);
  }

  printLines(lines: () => string[]): void {
    this.output = this.scope.trace.lazy(() =>
      lines()
        .map((line) => `${line}\n`)
        .join(""),
    );
  }

  /** The same program, as it would act in another folder. */
  movedTo(folder: string, args = this.args): ProgramCall {
    return new ProgramCall(this.name, args, this.childScope({ cwd: folder }));
  }

  run(argv: string[], child: Child = {}): Text {
    this.output = this.scope.trace.walker.command(argv, this.childScope(child));
    return this.output;
  }

  runScript(source: string, child: Child = {}): void {
    this.output = this.scope.trace.walker.script(source, this.childScope(child));
  }

  private childScope({ cwd, variables = {}, stdin = this.scope.stdin, sweeping = this.scope.sweeping }: Child): Scope {
    const scope = fork(this.scope, { cwd: cwd === undefined ? this.cwd : folderFrom(this.cwd, cwd), stdin, sweeping });
    for (const [name, values] of Object.entries(variables)) scope.variables.set(name, values);
    return scope;
  }
}
