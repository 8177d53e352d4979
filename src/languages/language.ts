import type { Style } from "../syntax/shape.ts";
import type { Tree } from "../syntax/tree.ts";
import type { Regions } from "./region.ts";
import type { Coverage, Rewrites, WatchedCode } from "./rewrites.ts";
import type { TestSyntax } from "./tests.ts";

/** All that is known about one language. Every key is required, and null means that it cannot. Nothing here loads a parser. */
export interface Language {
  /** The name of ast-grep's grammar, by a file's ending. */
  grammars: Readonly<Record<string, string>>;
  /** The package that holds the grammar, where ast-grep does not bring it. */
  parser: string | null;
  forms: Forms;
  style: Style;
  tests: TestSyntax;
  /** How code gets at other files: by their paths, by names such as `a.b`, or also all of its own folder unnamed. */
  reaches: "paths" | "dotted-names" | "own-folder";
  /** What loads what, where a file's strings do not say it. `manifest` is read too. `isAll`: its strings mean nothing. */
  imports: { manifest: string | null; isAll: boolean; links(texts: ReadonlyMap<string, string>): ImportLink[] } | null;
  /** What an import would no longer reach because of this new file, which may have any ending. */
  shadows: ((file: string, exists: (file: string) => boolean) => string | null) | null;
  regions: ((root: Tree, text: string) => Regions) | null;
  /** What the syntax rules look for in a language whose names they do not follow. */
  compiled: { runnerSigns: RegExp; cleanExits: RegExp } | null;
  interpreted: Interpreted | null;
}

export type ImportLink = [user: string, used: string[]];

/** From a node's kind to one of its fields. */
type FieldByKind = Readonly<Record<string, string>>;

/** The kinds of its syntax nodes, for the rules, the test diff, the fixers and the probes. */
export interface Forms {
  functions: readonly string[];
  /** What does not run where it stands. */
  deferred: readonly string[];
  /** What lends its name to the functions inside. */
  containers: readonly string[];
  /** What may stand around a value and leave it the same. */
  wrappers: readonly string[];
  blocks: readonly string[];
  /** Strings, characters and patterns. */
  texts: readonly string[];
  comments: readonly string[];
  /** Literals that may be a table of cases. */
  caseLists: readonly string[];
  /** Statements that leave a function or a loop. */
  jumps: readonly string[];
  /** What runs only under a condition or for a pattern, and what runs only after an error. */
  choices: readonly string[];
  handlers: readonly string[];
  /** Each to what it declares, what it writes to, what it calls a function, and what it iterates over. */
  binders: FieldByKind;
  writes: FieldByKind;
  namers: FieldByKind;
  loops: FieldByKind;
  /** Whether a name declared in a block is gone after it. */
  hasBlockScope: boolean;
  /** The text of what a call calls; null for any other node. */
  calleeOf(node: Tree): string | null;
  /** The name that a node refers to, if it is such a node. */
  nameOf(node: Tree): string | null;
}

/** For a language whose values the rules follow, and whose source the probes and the free fixer rewrite. */
export interface Interpreted {
  forms: Record<"lists" | "tables" | "classes" | "operations" | "branches", readonly string[]> & {
    callees: FieldByKind;
    assignments: Readonly<Record<string, [target: string, value: string]>>;
  };
  /** Where an import leads, less one of `endings`. */
  modules: { pathOf(from: string, module: string): string | null; endings: RegExp };
  /** How it spells "no value", its logic, an `else` around `$`, and the very end of a text in a pattern where `$` is not that. */
  words: {
    nothing: string;
    not: string;
    and: string;
    or: string;
    equals: string;
    otherwise: string;
    endOfText: string | null;
  };
  /** Built-in names that are easily taken for one another. */
  builtIns: string[];
  /** Wider families of built-in names and operators. */
  relatives: string[];
  /** What may be left out. `$` stands for a value, and `#` for a second one. */
  omissions: Record<"ofValue" | "ofSize" | "ofOperand" | "ofQuestion", string[]> & {
    /** By a built-in's name, a last argument that is no variable or number. */
    ofArguments: Record<string, string[]>;
  };
  /** What a function gives where there is nothing to give. */
  empties: string[];
  /** By a rule of the free fixer, the operators to try in place of each, beyond those of all languages. */
  swaps: Record<string, Record<string, string[]>>;
  coverage: Coverage;
  /** Has a file's calls, conditions and loops go through the narrowness probe's runtime. */
  watch(root: Tree, watched: WatchedCode, runtimeFolder: string): Rewrites;
}
