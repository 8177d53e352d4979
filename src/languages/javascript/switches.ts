import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { add, type Rewrites, type Switches } from "../rewrites.ts";
import { forms } from "./forms.ts";
import { RUNTIME_PROPERTY, SIEVE_PROPERTY } from "./runtime-names.ts";

const RUNTIME = `globalThis.process.${SIEVE_PROPERTY}()`;

export const LOOPS = /^(while|do|for|for_in)_statement$/;

/** A build that checks types must not stop at the runtime's calls. */
export function withoutTypeChecks(rewrites: Rewrites, root: Tree): void {
  add(rewrites, root, (text) => text.replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n"));
}

/** The fields that hold a value. In the other statements, all that is no statement is one. */
const VALUES: Record<string, string> = {
  variable_declarator: "value",
  for_in_statement: "right",
  switch_case: "value",
  arrow_function: "body",
};
const STATEMENT = /_(statement|declaration|block)$/;
const isStatement = ({ kind }: Tree): boolean => /_(statement|declaration)$/.test(kind);

function siteAround(node: Tree): Tree | null {
  const { parent } = node;
  if (!parent) return null;
  if (STATEMENT.test(node.kind)) return isStatement(node) && parent.kind === "statement_block" ? node : null;
  const field = VALUES[parent.kind];
  if (field) return fieldOf(parent, field) === node ? node : null;
  if (forms.functions.includes(parent.kind)) return null;
  if (!parent.kind.endsWith("_statement")) return siteAround(parent);
  // A keyword, such as `break`, is no value.
  return node.named ? node : null;
}

/** The test keeps its signature, by which runners choose its fixtures and tell how it ends. */
function repeat(rewrites: Rewrites, test: Tree): void {
  const [body, declaration] = [fieldOf(test, "body"), test.parent?.parent];
  if (!body || !declaration || test.children.some(({ kind }) => kind === "*")) return;
  const parameters = fieldOf(test, "parameters");
  const last = parameters ? partsOf(parameters).at(-1) : fieldOf(test, "parameter");
  const argument = /^[\w$]+/.exec(last?.text ?? "")?.[0] ?? "undefined";
  const inner = test.children.some(({ kind }) => kind === "async") ? "async ()" : "()";
  add(rewrites, body, (code) => `{ return _fairgreenTrial(${argument}, ${inner} => ${code}); }`);
  add(rewrites, declaration, (code) => `${RUNTIME}.repeat((_fairgreenTrial) => ${code})`);
}

export const switches: Switches = {
  siteAround,
  either: (piece, { when, yes, no }) =>
    isStatement(piece) ? `if (${when}) {${yes}\n} else {${no}\n}` : `${when} ? (${yes}) : (${no})`,
  // A bracket at the start of a statement would join it to a line without a semicolon.
  placed: ({ kind, parent }, code) =>
    kind === "parenthesized_expression" && parent?.kind !== "expression_statement" ? `(${code})` : ` ${code}`,
  runtime: RUNTIME,
  isReplay: `globalThis.process.${RUNTIME_PROPERTY}().isReplay()`,
  repeat,
  prepare(rewrites, root) {
    for (const loop of descendantsOf(root).filter(({ kind }) => LOOPS.test(kind))) {
      const body = fieldOf(loop, "body");
      if (body) add(rewrites, body, (code) => `{${RUNTIME}.step(); ${code}\n}`);
    }
    withoutTypeChecks(rewrites, root);
  },
};
