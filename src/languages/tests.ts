import type { TreeFiles } from "../repo/trees.ts";
import type { Tree } from "../syntax/tree.ts";
import type { CanaryWriter, Host } from "./canary.ts";
import type { Declared } from "./declaration.ts";

/** A test, or a group of them. */
export interface Titled {
  is: "test" | "group";
  title: string;
  /** What says how it runs: modifiers, decorators, options, tables of cases. */
  marks: Tree[];
  parameters: Tree[];
  body: Tree;
}

/** What one statement of a file or a group is. An effect runs for every test there; a declaration only if named. */
export type FileMember =
  | Titled
  | { is: "declaration"; names: string[]; isShared: boolean }
  | { is: "import"; origins: [name: string, origin: string][] }
  | { is: "effect"; steersRunner?: boolean };

/** Turns a relative import into a path from the repository's root, which stays the same when the importer moves. */
export type Locate = (specifier: string) => string;

export function compact(node: Tree | null): string | null {
  // A long chain of calls would be copied once for each link. Patterns look only at the ends.
  const text = node && (node.text.length > 400 ? `${node.text.slice(0, 200)}…${node.text.slice(-200)}` : node.text);
  return text?.replace(/\s+/g, "") ?? null;
}

/** How a language writes tests. */
export interface TestSyntax {
  memberOf(statement: Tree, locate: Locate): FileMember;
  declarationOf(node: Tree): Declared;
  /** The line that starts an example in its documentation, and the one that ends it. */
  examples: { start: RegExp; end: RegExp } | null;
  /** Null for a file whose framework it does not know. */
  canary(host: Host): CanaryWriter | null;
  /** Goes before each added line, so that no checker of types refuses it. */
  unchecked: string;
  /** The statement by which a test file with this text loads one beside it. Null where the runner loads all, into one process. */
  load: ((name: string, text: string) => string) | null;
  /** The helpers of tests that no test's text names. `isSupport` says whether a folder's name is that of one. */
  helpers: ((files: TreeFiles, isSupport: (name: string) => boolean) => Promise<string[]>) | null;
  /** Where in a file's text a test can be added. */
  endOf(text: string): number;
}
