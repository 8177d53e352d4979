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
const SIMPLE = /^(expression|return|raise|assert|delete)_statement$/;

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
  return SIMPLE.test(node.kind) && !sharesLine ? node : null;
}

/** The code for a piece, which runs the first case whose condition holds. An empty case does nothing. */
function firstOf(cases: [when: string, code: string][], piece: Tree, text: string): string {
  if (!SIMPLE.test(piece.kind)) return `(${cases.map(([when, code]) => `(${code}) if ${when} else `).join("")}None)`;
  // After `if x:` on one line, it needs a line of its own.
  const before = lineUpTo(piece, text);
  const margin = before.trim() ? `${lineUpTo(piece.parent?.parent ?? piece, text)} ` : before;
  const branches = cases.map(([when, code]) => `if ${when}: ${code || "pass"}`);
  return `${before.trim() ? `\n${margin}` : ""}${branches.join(`\n${margin}el`)}`;
}

export const switches: Switches = {
  siteAround,
  choose({ site, piece, original, versions }, text) {
    const cases = versions.map((code, version): [string, string] => [`${RUNTIME}.version == ${version}`, code]);
    return firstOf([[`not ${RUNTIME}.is_switched(${site})`, original], ...cases], piece, text);
  },
  unlessReplayed: (piece, live, text) =>
    firstOf(
      [
        ["_fairgreen_.trial", piece.text],
        ["True", live],
      ],
      piece,
      text,
    ),
  repeat(rewrites, test, text) {
    add(rewrites, test, (code) => `@${RUNTIME}.repeat\n${lineUpTo(test, text)}${code}`);
  },
  prepare(rewrites, root, runtimeFolder) {
    const first = partsOf(root).find((node) => !isDirective(node) && node.kind !== "future_import_statement");
    const load = `__import__("sys").path.append(${JSON.stringify(runtimeFolder)}); import fairgreen_sieve as ${RUNTIME}`;
    if (first) add(rewrites, first, (code) => `${load}\n${code}`);
  },
};
