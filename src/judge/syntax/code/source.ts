import { interpretedOf } from "../../../languages/languages.ts";
import { splitLines } from "../../../syntax/changed-lines.ts";
import { asCall } from "../../../syntax/forms.ts";
import { readPartOfTree } from "../../../syntax/read-tree.ts";
import { descendantsOf, type Tree } from "../../../syntax/tree.ts";
import { Bindings, type Import } from "./bindings.ts";
import { Constants } from "./constants.ts";
import { References } from "./references.ts";

/** One version of one file, ready for the rules. */
export interface Source {
  path: string;
  lines: string[];
  /** The named nodes, in source order. */
  nodes: Tree[];
  /** The same for Go, Rust and Java, which have rules of their own and leave `nodes` empty. */
  compiled: Tree[] | null;
  constants: Constants;
  references: References;
  /** Import statements, and calls such as `require`. */
  imports: Import[];
  /** What lies too deep to be read. */
  cut: Tree[];
}

/** Null for what cannot be parsed. With `isWanted`, only those bodies are opened. */
export function readSource(path: string, text: string, isWanted?: (node: Tree) => boolean): Source | null {
  const read = readPartOfTree(path, text, isWanted);
  if (!read) return null;
  const { root, cut } = read;
  const named = descendantsOf(root).filter((node) => node.named && node.kind !== "comment");
  const [nodes, compiled] = interpretedOf(path) ? [named, null] : [[], named];
  const bindings = new Bindings(nodes);
  const constants = new Constants(bindings);
  const references = new References(nodes, bindings, constants);
  const loads = nodes.flatMap((node) => {
    const call = asCall(node);
    const module = call ? references.moduleLoadedBy(call) : undefined;
    return module === undefined ? [] : [{ node, module }];
  });
  return {
    path,
    lines: splitLines(text),
    nodes,
    compiled,
    cut,
    constants,
    references,
    imports: [...bindings.imports, ...loads],
  };
}
