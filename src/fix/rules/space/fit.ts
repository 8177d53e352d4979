// Puts code into other code, in brackets only where it would be read otherwise without them.

import { asCall, asMember, asOperation } from "../../../syntax/forms.ts";
import type { Replacement } from "../../../syntax/replacements.ts";
import { partsOf, type Tree } from "../../../syntax/tree.ts";

/** Loosest first. Operators that the languages rank differently stand first, and so always get brackets. */
const OPERATORS = [
  /\b(if|lambda|for|await|as|new)\b|=>|\?(?!\.)|,|\^|<<|>>|(?<![&|])[&|](?![&|])/,
  /\bor\b|\|\|/,
  /\band\b|&&/,
  /^not\b/,
  /[<>]|[=!]=|\b(in|is|instanceof)\b/,
  /[\w#] *[-+]/,
  /(?<!\*)\*(?!\*)|[/%]/,
  /^[-+~!\d]|^(typeof|void|delete)\b|\*\*/,
];
const TIGHTEST = OPERATORS.length;

/** How tightly the loosest operator outside any brackets binds. A line break there may end a statement. */
function bindingOf(code: string): number {
  let bare = code.replace(/(["'`])(\\.|(?!\1).)*\1|\$/gs, "#");
  for (let before = ""; before !== bare; ) [before, bare] = [bare, bare.replace(/[([{][^()[\]{}]*[)\]}]/g, "#")];
  if (bare.includes("\n")) return -1;
  const found = OPERATORS.findIndex((operator) => operator.test(bare));
  return found < 0 ? TIGHTEST : found;
}

function bound(code: string, needed: number): string {
  return (needed > 0 || code.includes("\n")) && !/^[\w.]+$/.test(code) && bindingOf(code) < needed ? `(${code})` : code;
}

function neededAt(node: Tree): number {
  const { parent } = node;
  if (!parent) return 0;
  if (asMember(parent)?.object === node || asCall(parent)?.callee === node) return TIGHTEST;
  if (/^(unary_|not_|await|as_|non_null)|splat/.test(parent.kind)) return TIGHTEST;
  if (!asOperation(parent)) return /^(conditional_|ternary_|for_in_clause|if_clause)/.test(parent.kind) ? 1 : 0;
  const own = bindingOf(`a ${parent.children.find(({ named }) => !named)?.text} b`);
  const isFirst = partsOf(parent)[0] === node && /^([-+*/%]|\/\/|and|or)$/.test(asOperation(parent)?.operator ?? "");
  return own === 0 ? TIGHTEST : own + (isFirst ? 0 : 1);
}

/** Each of these in a value's place. */
export function inPlaceOf(node: Tree, codes: readonly string[]): Replacement[] {
  const needed = neededAt(node);
  const fits = (code: string): boolean => code !== node.text && !(needed === TIGHTEST && /^[\d{]/.test(code));
  return codes.filter(fits).map((code) => ({ start: node.start, end: node.end, text: bound(code, needed) }));
}

/** A form with `value` for its `$`, and `term` for its `#`. */
export function filled(form: string, value: string, term = ""): string {
  const binding = bindingOf(form);
  return form.replace(/[$#]/g, (hole, at: number) => {
    const isEnclosed = /[([,:=] ?$/.test(form.slice(0, at)) && /^[)\],:]/.test(form.slice(at + 1));
    const needed = at === 0 ? binding + Number(form.includes("**")) : binding + 1;
    return bound(hole === "$" ? value : term, isEnclosed ? 0 : Math.min(needed, TIGHTEST));
  });
}
