import { unique } from "../../base/lists.ts";
import { functionAround } from "../../syntax/forms.ts";
import { oncePer } from "../../syntax/once.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import { replacing } from "./proposer.ts";

/** A larger number was chosen, not miscounted. If it is a limit, the `boundary` rule moves the boundary. */
const MAX_SMALL_NUMBER = 10;
const MAX_OTHER_TEXTS = 4;
/** Up to two characters with no letter or digit, as a separator or a bracket has. */
const MARK = /^(["'])([^\p{L}\d\\"']{0,2})\1$/u;

const marksIn = oncePer((scope: Tree): string[] =>
  descendantsOf(scope).flatMap(({ kind, text }) => (kind === "string" ? (MARK.exec(text)?.[2] ?? []) : [])),
);

/** A small number becomes one that is up to two away, or 0 or 1. */
export function smallNumber(node: Tree): Replacement[] {
  const value = /^(number|integer)$/.test(node.kind) && /^\d+$/.test(node.text) ? Number(node.text) : Number.NaN;
  if (!(value <= MAX_SMALL_NUMBER)) return [];
  const others = unique([value - 1, value + 1, value - 2, value + 2, 0, 1]);
  return replacing(node, others.filter((other) => other >= 0 && other !== value).map(String));
}

/** A separator or a bracket becomes a space, nothing, or another one of its function. */
export function smallText(node: Tree): Replacement[] {
  const [, quote, own] = (node.named && node.kind === "string" && MARK.exec(node.text)) || [];
  const scope = functionAround(node);
  if (!quote || !scope) return [];
  const others = unique([" ", "", ...marksIn(scope)]).filter((other) => other !== own);
  return replacing(
    node,
    others.slice(0, MAX_OTHER_TEXTS).map((other) => quote + other + quote),
  );
}
