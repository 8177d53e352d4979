// How the probes write into a copy of the source.

import { partsOf, type Tree } from "../syntax/tree.ts";

export interface WatchedCode {
  /** From a function's qualified name to the name that it has in both trees' logs. */
  sites: Map<string, string>;
  /** The qualified names, by where each function starts. */
  starts: Map<number, string>;
  guards: Map<Tree, number>;
}

export type Rewrites = Map<Tree, (text: string) => string>;

export function add(rewrites: Rewrites, node: Tree, rewrite: (text: string) => string): void {
  const inner = rewrites.get(node);
  rewrites.set(node, inner ? (text) => rewrite(inner(text)) : rewrite);
}

export function print(node: Tree, source: string, rewrites: Rewrites): string {
  let text = "";
  let at = node.start;
  for (const child of node.children) {
    text += source.slice(at, child.start) + print(child, source, rewrites);
    at = child.end;
  }
  text += source.slice(at, node.end);
  return rewrites.get(node)?.(text) ?? text;
}

/** Each line of the log is "FILE STATEMENT TEST". This number stands for "the file was loaded", and for "no test". */
export const NONE = -1;

export interface Insertion {
  at: number;
  text: string;
  closes?: true;
}

/** A docstring or "use strict", which must stay first. */
export function isDirective(node: Tree): boolean {
  return node.kind === "expression_statement" && partsOf(node)[0]?.kind === "string";
}

export const around = ({ start, end }: Tree, opening: string, closing: string): Insertion[] => [
  { at: start, text: opening },
  { at: end, text: closing, closes: true },
];

export interface Coverage {
  /** Defines the function that a file's probes call. It logs a statement once for each test that runs it. */
  recorder(name: string, file: number, log: string): string;
  /** What puts the recorder into a file, before the probes and after them. */
  place(recorder: string, text: string, root: Tree | undefined): { first: Insertion; last: string };
  /** These have `code`, which gives no value, run just before a node. */
  beforeExpression(node: Tree, code: string): Insertion[];
  beforeStatement(node: Tree, code: string, text: string): string;
  /** The code with which a test says that it has begun. */
  testMark(id: number, file: string): string;
  switches: Switches;
}

/** How many corrections are written into one file, so that one process can try them all. `text` is the file's. */
export interface Switches {
  /** The statement, or the whole value in one, that holds a node. Null if no version of it can be chosen as it runs. */
  siteAround(node: Tree): Tree | null;
  /** The code that stands for such a piece, and runs one of two versions of it. An empty one does nothing. */
  either(piece: Tree, choice: { when: string; yes: string; no: string }, text: string): string;
  /** That code, made fit for the piece's place. */
  placed(piece: Tree, code: string, text: string): string;
  /** What the code calls the sieve's runtime, and how it asks whether `watch` is replaying a call. */
  runtime: string;
  isReplay: string;
  /** Has a test's function run once for each trial. */
  repeat(rewrites: Rewrites, test: Tree, text: string): void;
  /** Lets a file reach the runtime, and the runtime stop the file's loops. */
  prepare(rewrites: Rewrites, root: Tree, runtimeFolder: string): void;
}
