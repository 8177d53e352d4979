// Where a comparison's edge mends a test, so does moving its limit. But a limit was chosen, not miscounted.

import { asAssignment, asMember, unwrap, wrapped } from "../../syntax/forms.ts";
import { descendantsOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { Correction } from "./corrections.ts";

/** Up to this, a bare number in a comparison is as likely to be a slip. */
const MAX_MISCOUNTED = 2;

const GIVES_DEFAULT = /^((object_)?assignment_pattern|keyword_argument|.+_parameter|(public_)?field_definition)$/;
const COUNTS = /^(update_expression|augmented_assignment.*)$/;

/** `bulk`, for `bulk`, `limits.bulk` and `limits["bulk"]`. */
function lastWordOf(node: Tree): string {
  const bare = unwrap(node);
  return (asMember(bare)?.key ?? bare).text.replace(/^["']|["']$/g, "");
}

/** The name to which a node gives a value, and that value. */
function asNaming(node: Tree): { name: string; value: Tree } | null {
  const parts = GIVES_DEFAULT.test(node.kind) ? partsOf(node) : [];
  const [target, value] = [parts.find(({ kind }) => !kind.endsWith("modifier")), parts.at(-1)];
  const named = asAssignment(node) ?? (target && value && target !== value ? { target, value } : null);
  return named && { name: lastWordOf(named.target), value: unwrap(named.value) };
}

/** A counter or a running maximum starts at a number too. Handing a limit on, as `this.max = max` does, keeps it. */
function everChanges(name: string, number: Tree): boolean {
  let root = number;
  while (root.parent) root = root.parent;
  return descendantsOf(root).some((node) => {
    if (COUNTS.test(node.kind)) return partsOf(node).some((part, at) => at === 0 && lastWordOf(part) === name);
    const naming = node.kind === "pair" ? null : asAssignment(node);
    const value = naming && lastWordOf(naming.target) === name ? unwrap(naming.value) : null;
    return value !== null && value !== number && lastWordOf(value) !== name && !/^\d+$/.test(value.text);
  });
}

/** Whether a correction changes the number that `edge`'s comparison takes as its limit. */
export function movesLimitOf(edge: Correction, { rule, node }: Correction): boolean {
  if (edge.rule !== "boundary" || rule !== "small-number") return false;
  const sides = edge.node.parent ? partsOf(edge.node.parent) : [];
  if (sides.some((side) => unwrap(side) === node)) return Number(node.text) > MAX_MISCOUNTED;
  const holder = wrapped(node).parent;
  const naming = holder && asNaming(holder);
  if (naming?.value !== node) return false;
  return sides.some((side) => lastWordOf(side) === naming.name) && !everChanges(naming.name, node);
}
