import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { SCRIPT } from "../naming.ts";
import { meaningOf } from "./meanings.ts";
import { MEMBER_ACCESS, type TestCodeSource } from "./source.ts";
import { BUILT_IN_MEMBER, EXPECTS_A_THROW, NEGATES } from "./words.ts";

const ancestorsOf = ({ parent }: Tree): Tree[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** The value that a key is said not to be in. */
function expectedOf(source: TestCodeSource, key: Tree): Tree | null {
  const check = ancestorsOf(key).findLast((node) => source.isAssertion(node));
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

/** The assertion that holds a mention, or else those of the variables that its statement declares. */
function checksOf(source: TestCodeSource, mention: Tree): Tree[] {
  const around = ancestorsOf(mention);
  const own = around.findLast((node) => source.isAssertion(node));
  if (own) return [own];
  const expecting = around.find(({ kind, text }) => kind === "with_statement" && /^with .*[rR]aises\(/.test(text));
  if (expecting) return partsOf(expecting).slice(0, 1);
  const declaration = around.find(({ kind }) => kind in source.forms.binders);
  const names = mention.kind.endsWith("_pattern") ? [mention.text] : declaration ? source.declaredBy(declaration) : [];
  return descendantsOf(source.ownerOf(mention))
    .filter((node) => source.isAssertion(node) && !ancestorsOf(node).some((outer) => source.isAssertion(outer)))
    .filter((check) => check.start >= mention.end && source.namesIn(check).some((name) => names.includes(name)));
}

/** Whether the test would fail if the mention found no member, or one that says something else. */
function isProven(source: TestCodeSource, mention: Tree): boolean {
  const [access, user] = ancestorsOf(mention);
  // In JavaScript, only a use fails on a member that is not there.
  const isUsed =
    !SCRIPT.test(source.path) ||
    (user?.children[0] === access && /^(call|member|subscript|assignment)_expression$/.test(user?.kind ?? ""));
  const proves = (check: Tree): boolean => {
    const words = descendantsOf(check).filter((node) => node.text === mention.text && node.children.length === 0);
    const takesAnyError =
      EXPECTS_A_THROW.test(source.forms.calleeOf(check) ?? "") &&
      /^(t\.)?(assert\.|throws)/.test(check.text) &&
      partsOf(check.children.at(-1) ?? check).length < 2;
    const code = check.text.replace(/"[^"\n]*"|'[^'\n]*'/g, '""');
    return !NEGATES.test(code) && !takesAnyError && (isUsed || words.length < 2);
  };
  const checks = checksOf(source, mention);
  return checks.length > 0 ? checks.some(proves) : isUsed;
}

/**
 * A member that the source renames may be a library's in the test. `expect(reply.error).toBeUndefined()` passes with
 * any other name, so such a mention counts only beside one, on a value of the same make, that would fail.
 */
export function mayMissMember(source: TestCodeSource, from: string, to: string, places: readonly number[]): boolean {
  const isOwnModule = ({ text }: Tree): boolean =>
    SCRIPT.test(source.path) && /^\w+$/.test(text) && /^\.|^(src|lib)\//.test(meaningOf(source, text) ?? "");
  const mentions = descendantsOf(source.root).flatMap((node) => {
    const isRenamed = node.text === from && (places.includes(node.start) || node.kind.endsWith("identifier_pattern"));
    const receiver = isRenamed && node.children.length === 0 ? receiverOf(source, node) : null;
    return receiver && !isOwnModule(receiver)
      ? [{ origin: originOf(source, receiver), isProven: isProven(source, node) }]
      : [];
  });
  if (BUILT_IN_MEMBER.test(from) && BUILT_IN_MEMBER.test(to)) return mentions.length > 0;
  const proven = new Set(mentions.filter((each) => each.isProven).map(({ origin }) => origin));
  return mentions.some(({ origin }) => !proven.has(origin));
}
