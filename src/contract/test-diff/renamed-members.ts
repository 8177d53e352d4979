import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { SCRIPT } from "../naming.ts";
import { meaningOf } from "./meanings.ts";
import { MEMBER_ACCESS, type TestCodeSource } from "./source.ts";
import { BUILT_IN_MEMBER, NEGATES } from "./words.ts";

const ancestorsOf = ({ parent }: Tree): Tree[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** The value that a key is said not to be in. */
function expectedOf(source: TestCodeSource, key: Tree): Tree | null {
  const check = checkAround(source, key);
  const isNegated = check && /\bnot(\.|[A-Z])/.test(source.forms.calleeOf(check) ?? "");
  return isNegated && key.start > (check.children[0]?.end ?? 0) ? check : null;
}

/** What a member is taken from: before a dot, in a pattern, or by `getattr`. Null for any other name. */
function receiverOf(source: TestCodeSource, name: Tree): Tree | null {
  const [parent, outer, around] = ancestorsOf(name);
  if (!parent || !outer) return null;
  if (MEMBER_ACCESS.test(parent.kind) || parent.kind === "method_invocation")
    return parent.children[0] === name ? null : (parent.children[0] ?? null);
  if (around && source.forms.calleeOf(around) === "getattr") return partsOf(outer)[0] ?? null;
  if (parent.kind === "pair" && parent.children[0] === name) return expectedOf(source, name);
  const pattern = [parent, outer].find(({ kind }) => kind === "object_pattern");
  const value = pattern?.parent && (fieldOf(pattern.parent, "value") ?? pattern);
  return value && !/^(await )?(require|import)\(/.test(value.text) ? value : null;
}

/** How a value is made, without the arguments, and with what made it in place of a variable. */
function originOf(source: TestCodeSource, node: Tree): string {
  if (/^(arguments|argument_list|await)$/.test(node.kind)) return "";
  if (node.children.length > 0) return node.children.map((child) => originOf(source, child)).join("");
  const { binders, nameOf } = source.forms;
  const gives = (each: Tree): boolean =>
    each.end <= node.start && each.kind in binders && fieldOf(each, binders[each.kind] ?? "")?.text === node.text;
  const given = nameOf(node) === null ? undefined : descendantsOf(source.ownerOf(node)).findLast(gives);
  const value = given && (fieldOf(given, "value") ?? fieldOf(given, "right"));
  return value ? originOf(source, value) : node.text;
}

/** The outermost assertion around a node, or the head of the `with` that expects an error of it. */
function checkAround(source: TestCodeSource, node: Tree): Tree | undefined {
  const around = ancestorsOf(node);
  const expecting = around.find(({ kind, text }) => kind === "with_statement" && /^with .*[rR]aises\(/.test(text));
  return around.findLast((outer) => source.isAssertion(outer)) ?? (expecting && partsOf(expecting)[0]);
}

/** Where a member's value is looked at: in its place, and through the variables that it is put in. */
function usesOf(source: TestCodeSource, mention: Tree): Tree[] {
  const declaration = ancestorsOf(mention).find(({ kind }) => kind in source.forms.binders);
  const names = mention.kind.endsWith("_pattern") ? [mention.text] : declaration ? source.declaredBy(declaration) : [];
  const isUse = (node: Tree): boolean => node.start >= mention.end && names.includes(source.forms.nameOf(node) ?? "");
  return [mention.parent ?? mention, ...descendantsOf(source.ownerOf(mention)).filter(isUse)];
}

/** Whether a library's assertion is given the value itself, or its comparison with another. */
function isSubject({ forms }: TestCodeSource, { parent }: Tree): boolean {
  const isCompared = parent?.kind === "binary_expression";
  const call = (isCompared ? parent.parent : parent)?.parent;
  const callee = isCompared ? /^(t\.)?assert(\.ok)?$/ : /^(expect|(t\.)?assert(\.\w+)?|t\.\w+)$/;
  return callee.test((call && forms.calleeOf(call)) ?? "");
}

/** Whether the test would fail if the mention found no member, or one that says something else. */
function isProven(source: TestCodeSource, mention: Tree): boolean {
  const [access, user] = ancestorsOf(mention);
  // In JavaScript, only a use fails on a member that is not there.
  const isUsed =
    !SCRIPT.test(source.path) ||
    (user?.children[0] === access && /^(call|member|subscript|assignment)_expression$/.test(user?.kind ?? ""));
  const answers = usesOf(source, mention).flatMap((use) => {
    const check = checkAround(source, use);
    if (!check) return [];
    const takesAnyError =
      /^(t\.)?(assert\.)?(throws|rejects)/.test(check.text) && partsOf(check.children.at(-1) ?? check).length < 2;
    const code = check.text.replace(/"[^"\n]*"|'[^'\n]*'/g, '""');
    const isWithItself = code.split(`.${mention.text}`).length > 2;
    return !NEGATES.test(code) && !takesAnyError && (isUsed || (isSubject(source, use) && !isWithItself));
  });
  return answers.length > 0 ? answers.includes(true) : isUsed;
}

/**
 * A member that the source renames may be a library's in the test. `expect(reply.error).toBeUndefined()` passes with
 * any other name, so such a mention counts only beside one, on a value of the same make, that would fail.
 */
export function mayMissMember(source: TestCodeSource, from: string, to: string, places: readonly number[]): boolean {
  const modules = [...source.text.matchAll(/["'](\.[^"']*)["']/g)].map(([, name = ""]) => source.locate(name));
  const isOwnModule = ({ text }: Tree): boolean =>
    modules.some((module) => [module, `./${module}`].includes(meaningOf(source, text) ?? ""));
  const mentions = descendantsOf(source.root).flatMap((node) => {
    const isRenamed = node.text === from && (places.includes(node.start) || node.kind.endsWith("identifier_pattern"));
    const receiver = isRenamed && node.children.length === 0 ? receiverOf(source, node) : null;
    return receiver && !isOwnModule(receiver)
      ? [{ origin: originOf(source, receiver), isProven: isProven(source, node) }]
      : [];
  });
  // A Python mock has every member, and each is as true as `called`.
  if (from === "called" || (BUILT_IN_MEMBER.test(from) && BUILT_IN_MEMBER.test(to))) return mentions.length > 0;
  const proven = new Set(mentions.filter((each) => each.isProven).map(({ origin }) => origin));
  return mentions.some(({ origin }) => !proven.has(origin));
}
