import { fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { add, isDirective, type Switches } from "../rewrites.ts";

const RUNTIME = "_fairgreen_sieve";

/** The part of a compound statement's first line that is a value. */
const HEADS: Record<string, string> = {
  if_statement: "condition",
  elif_clause: "condition",
  while_statement: "condition",
  for_statement: "right",
};
const isStatement = ({ kind }: Tree): boolean => /^(?!global|nonlocal).*_statement$/.test(kind);

const lineUpTo = ({ start }: Tree, text: string): string => text.slice(text.lastIndexOf("\n", start) + 1, start);

function siteAround(node: Tree): Tree | null {
  const { parent } = node;
  if (!parent) return null;
  const head = HEADS[parent.kind];
  if (head && fieldOf(parent, head) === node) return node;
  if (parent.kind !== "block") return siteAround(parent);
  const sharesLine = partsOf(parent).some(
    (other) => other !== node && other.startLine <= node.endLine && node.startLine <= other.endLine,
  );
  return isStatement(node) && !sharesLine ? node : null;
}

/** After `if x:` on one line, a statement that is switched needs a line of its own. */
function marginOf(piece: Tree, text: string): string {
  const before = lineUpTo(piece, text);
  return before.trim() ? `${lineUpTo(piece.parent?.parent ?? piece, text)} ` : before;
}

/** One step further in. The lines of a string stay as they are. */
const indented = (code: string): string =>
  code.replace(/("""|''')[\s\S]*?\1|\n[ \t]*/g, (found, quotes) => (quotes ? found : `${found} `));

export const switches: Switches = {
  siteAround,
  either(piece, { when, yes, no }, text) {
    if (!isStatement(piece)) return `((${yes}) if ${when} else (${no}))`;
    const line = `\n${marginOf(piece, text)}`;
    return `if ${when}:${indented(line + (yes || "pass"))}${line}else:${indented(line + (no || "pass"))}`;
  },
  placed: (piece, code, text) =>
    isStatement(piece) && lineUpTo(piece, text).trim() ? `\n${marginOf(piece, text)}${code}` : code,
  runtime: RUNTIME,
  isReplay: "_fairgreen_.trial",
  repeat(rewrites, test, text) {
    add(rewrites, test, (code) => `@${RUNTIME}.repeat\n${lineUpTo(test, text)}${code}`);
  },
  prepare(rewrites, root, runtimeFolder) {
    const first = partsOf(root).find((node) => !isDirective(node) && node.kind !== "future_import_statement");
    const load = `__import__("sys").path.append(${JSON.stringify(runtimeFolder)}); import fairgreen_sieve as ${RUNTIME}`;
    if (first) add(rewrites, first, (code) => `${load}\n${code}`);
  },
};
