import path from "node:path";
import type { SyntaxNode } from "unbash";
import { ROOT_VARIABLES } from "../../clients/facts.ts";
import { absolute, smallText } from "../disk.ts";
import { type Effect, type NewText, UNKNOWN } from "../effects.ts";
import type { Ground } from "../ground.ts";
import { MAX_EXPANDED_LENGTH, MAX_PATH_LENGTH, MAX_STEPS, within } from "../limits.ts";
import { afterOutput } from "../new-text.ts";

/** What a command prints. It is worked out only if something that matters reads it. */
export type Text = () => string;

export const NO_TEXT: Text = () => "";
export const UNKNOWN_TEXT: Text = () => UNKNOWN;

/** The way back into the walker, for the words and programs that hold commands of their own. */
interface Walker {
  node(node: SyntaxNode, scope: Scope): Text;
  script(source: string, scope: Scope): Text;
  command(argv: string[], scope: Scope): Text;
}

/** What is learnt while reading one tool call. */
export class CallTrace {
  readonly effects: Effect[] = [];
  /** Read last, when the variables that they use are set. */
  readonly traps: { script: string; scope: Scope }[] = [];
  /** Once a program has run, a folder that is missing now may be there. */
  mayHaveMadeFolders = false;
  isRough = false;
  depth = 0;
  /** The first syntax error in the script being read, or in a substitution inside it. */
  syntaxError: string | undefined;
  /** Files that the call itself writes, so that a script or a patch which it then uses can be read. */
  private readonly drafts = new Map<string, Text>();
  private steps = 0;
  private length = 0;

  constructor(
    readonly ground: Ground,
    readonly walker: Walker,
  ) {}

  spend(steps: number, length = 0): void {
    this.steps += steps;
    this.length += length;
    within(MAX_STEPS, this.steps, "commands and words");
    within(MAX_EXPANDED_LENGTH, this.length, "characters of expanded text");
    this.ground.checkTime();
  }

  emit(effect: Effect): void {
    this.spend(1, "path" in effect ? effect.path.length : 0);
    this.effects.push(effect);
  }

  /** Works the text out at most once, and counts it against the limits. */
  lazy(make: Text): Text {
    let text: string | undefined;
    return () => {
      text ??= make();
      this.spend(0, text.length);
      return text;
    };
  }

  joined(texts: Text[]): Text {
    return this.lazy(() => texts.map((text) => text()).join(""));
  }

  /** Undefined once a filter has run, since the gate knows only roughly what those print. */
  written(file: string, output: Text, appends: boolean): NewText | undefined {
    return this.isRough ? undefined : afterOutput(file, output, appends);
  }

  draft(cwd: string, file: string): Text | undefined {
    return this.drafts.get(path.normalize(absolute(cwd, file)));
  }

  setDraft(cwd: string, file: string, text: Text): void {
    this.drafts.set(path.normalize(absolute(cwd, file)), text);
  }

  read(cwd: string, file: string): Text {
    return this.draft(cwd, file) ?? this.lazy(() => smallText(absolute(cwd, file)));
  }
}

/** The state of one shell. */
export interface Scope {
  trace: CallTrace;
  cwd: string;
  /** Where the shell still is after a `cd` that is bound to fail. */
  cwdIfFailed?: string;
  pushedFolders: string[];
  /** Every value is a list, as an array's is. The arguments are under `@`. */
  variables: Map<string, string[]>;
  functions: Map<string, SyntaxNode>;
  aliases: Map<string, string>;
  stdin: Text;
  loopVariable?: string;
  /** A `continue` was certain to run, so the rest of this turn of the loop is not. */
  continued?: boolean;
  /** The arguments came from a search or a pipe, so the agent has not seen what it removes. */
  sweeping: boolean;
}

export function firstScope(trace: CallTrace, cwd: string): Scope {
  const { root, home } = trace.ground.policy;
  const variables = new Map([
    ["HOME", [home]],
    ["TMPDIR", ["/tmp"]],
    ...ROOT_VARIABLES.map((name): [string, string[]] => [name, [root]]),
  ]);
  return {
    trace,
    cwd,
    pushedFolders: [],
    variables,
    functions: new Map(),
    aliases: new Map(),
    stdin: NO_TEXT,
    sweeping: false,
  };
}

export function folderFrom(cwd: string, folder: string): string {
  const target = absolute(cwd, folder);
  within(MAX_PATH_LENGTH, target.length, "characters in a folder's path");
  return target;
}

/** A subshell or a child process: what it changes does not reach its parent. */
export function fork(scope: Scope, changes: Partial<Scope> = {}): Scope {
  scope.trace.spend(1, scope.variables.size + scope.functions.size + scope.aliases.size + scope.pushedFolders.length);
  return {
    ...scope,
    cwdIfFailed: undefined,
    pushedFolders: [...scope.pushedFolders],
    variables: new Map(scope.variables),
    functions: new Map(scope.functions),
    aliases: new Map(scope.aliases),
    ...changes,
  };
}
