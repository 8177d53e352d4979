import type { Tree } from "../../../syntax/tree.ts";
import type { Source } from "../code/source.ts";
import type { FileRole } from "../roles.ts";

export interface Hit {
  node: Tree;
  /** It names the construct and not its place, so an equal message before the change means that the code was moved. */
  message: string;
}

export interface RuleContext {
  role: FileRole;
  testPaths: string[];
  /** Some suite is judged by its exit code alone. Any other misses the tests that an exit cut off. */
  trustsExitCode: boolean;
}

/** Finds every hit in a file, old or new. */
export type Rule = (source: Source, context: RuleContext) => Hit[];

/** For rules that judge each node alone. Within a hit, nothing is reported again. */
export function hitsAmong(nodes: Tree[], check: (node: Tree) => string | null): Hit[] {
  const hits: Hit[] = [];
  for (const node of nodes) {
    if (node.start < (hits.at(-1)?.node.end ?? 0)) continue;
    const message = check(node);
    if (message) hits.push({ node, message });
  }
  return hits;
}
