import type { Interpreted } from "../../languages/language.ts";
import { ancestorsOf, asCall, asMember, isFunction, unwrap, wrapped } from "../../syntax/forms.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import type { Tree } from "../../syntax/tree.ts";
import { isCondition, isLogic, replacing } from "./proposer.ts";

const LOOP = /^(while|do|for|for_in)_statement$/;

/** `break` for `continue`, and the other way round. */
export function otherJump(node: Tree): Replacement[] {
  if (node.named || !/^(break|continue)$/.test(node.kind)) return [];
  const around = ancestorsOf(node).find((one) => LOOP.test(one.kind) || one.kind === "switch_body" || isFunction(one));
  return LOOP.test(around?.kind ?? "") ? replacing(node, [node.kind === "break" ? "continue" : "break"]) : [];
}

/** A `not` is missing before a whole condition, one operand of it, or a test that is returned. */
export function missingNot(node: Tree, { words }: Interpreted): Replacement[] {
  const whole = wrapped(node);
  const { parent } = whole;
  if (!parent || !node.named || unwrap(node) !== node) return [];
  const isReturned = parent.kind === "return_statement" && (isLogic(node) || asCall(node));
  if (!isReturned && !isCondition(whole) && !isLogic(parent)) return [];
  if (isLogic(node)) return replacing(node, [`${words.not}(${node.text})`]);
  const isPlain = node.kind === "identifier" || asCall(node) || asMember(node);
  return isPlain ? replacing(node, [words.not + node.text]) : [];
}
