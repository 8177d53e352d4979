import { splitLines } from "../../../syntax/changed-lines.ts";
import { familyOf } from "../../../syntax/languages.ts";
import { descendantsOf, readTree, type Tree } from "../../../syntax/tree.ts";
import { Bindings, type Import } from "./bindings.ts";
import { Constants } from "./constants.ts";
import { asCall } from "./forms.ts";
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
}

/** Characters. Larger data is no hand-made table of answers. */
const MAX_DATA_LENGTH = 100_000;

/** Null for what cannot be parsed. JSON is read as the JavaScript expression that it is. */
export function readSource(path: string, text: string): Source | null {
  const isJson = path.endsWith(".json");
  if (isJson && text.length > MAX_DATA_LENGTH) return null;
  const root = isJson ? readTree(`${path}.js`, `(${text})`) : readTree(path, text);
  if (!root) return null;
  const named = descendantsOf(root).filter((node) => node.named && node.kind !== "comment");
  const [nodes, compiled] = isJson || familyOf(path) ? [named, null] : [[], named];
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
    constants,
    references,
    imports: [...bindings.imports, ...loads],
  };
}
