import { asCall, asCase, asMember, asOperation } from "../../../syntax/forms.ts";
import type { Tree } from "../../../syntax/tree.ts";
import type { Constant } from "./constants.ts";
import type { Source } from "./source.ts";

const COMPARING_OPERATORS = /^(==|!=|in|not in)$/;
const COMPARING_METHODS =
  /^(includes|has|hasOwn|hasOwnProperty|hasattr|startsWith|endsWith|startswith|endswith|indexOf|find|count|test|exec|match|fullmatch|search|fnmatch|find_spec|resolve|get|getattr)$/;

/** The operands of a node that compares, searches or looks up. Empty for any other node. */
export function operandsOfMatch(node: Tree): Tree[] {
  const operation = asOperation(node);
  if (operation) return COMPARING_OPERATORS.test(operation.operator) ? [operation.left, operation.right] : [];
  const arm = asCase(node);
  if (arm) return [arm.subject, arm.pattern];
  const member = asMember(node);
  if (member) return member.computed ? [member.object, member.key] : [];
  const call = asCall(node);
  if (!call || !COMPARING_METHODS.test(call.method)) return [];
  // The last argument of a getter is a default, which is compared with nothing.
  const args = call.args.slice(0, call.method === "get" ? 1 : 2);
  return call.receiver ? [call.receiver, ...args] : args;
}

function leavesOf(value: Constant): Exclude<Constant, Constant[]>[] {
  return Array.isArray(value) ? value.flatMap(leavesOf) : [value];
}

/** The strings and regular expressions that an expression is built from. */
export function stringsIn(source: Source, expression: Tree): string[] {
  const whole = source.constants.of(expression);
  if (whole !== undefined) return leavesOf(whole).filter((leaf) => typeof leaf === "string");
  return source.references.originsOf(expression).flatMap((node) => {
    if (node.kind === "regex_pattern") return [node.text.replace(/\\[bdsw]/g, " ").replaceAll("\\", "")];
    return source.constants.text(node) ?? [];
  });
}

/** The first dotted name, among all that an expression derives from, that fits the pattern. */
export function originNamed(source: Source, expression: Tree, pattern: RegExp): string | undefined {
  const names = source.references.originsOf(expression).map((node) => source.references.of(node));
  return names.find((name) => pattern.test(name));
}
