import { descendantsOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { Edit } from "./edit.ts";
import { catchesErrors } from "./insertions.ts";
import { meaningOf } from "./meanings.ts";
import type { TestCodeSource, Versions } from "./source.ts";
import { MUTATES } from "./words.ts";

/** The edits inside two versions of a node, or null if the new one does not stand for the old. */
export type Compare = (before: Tree, after: Tree) => Edit[] | null;

/** What an assertion says, whichever library it says it in. */
interface Claim {
  relation: string;
  operands: Tree[];
  /** The name that it is made through, and the member of that. Neither for a statement of the language. */
  by?: { root: string; member: string };
}

/** Each relation with the number of its operands, and its spellings. */
const RELATIONS: Record<string, [operands: number, spellings: string]> = {
  same: [2, "toBe strictEqual assertIs Same is"],
  strict: [2, "toStrictEqual deepStrictEqual assertEqual assertEquals Equal =="],
  equal: [2, "toEqual"],
  subset: [2, "toMatchObject"],
  loose: [2, "equal"],
  looseDeep: [2, "deepEqual EqualValues"],
  unequal: [2, "assertNotEqual assertNotEquals NotEqual !="],
  other: [2, "assertIsNot is_not"],
  in: [2, "assertIn in"],
  notIn: [2, "assertNotIn not_in"],
  instance: [2, "assertIsInstance isinstance"],
  truthy: [1, "toBeTruthy ok assert assertTrue True"],
  falsy: [1, "toBeFalsy assertFalse False"],
  defined: [1, "toBeDefined"],
  absent: [1, "toBeUndefined"],
  nothing: [1, "assertIsNone toBeNull Nil"],
  something: [1, "assertIsNotNone NotNil"],
  noError: [1, "NoError"],
  error: [1, "Error"],
};

const IMPLIES: Record<string, string[]> = {
  same: ["strict", "equal", "subset", "loose", "looseDeep"],
  strict: ["equal", "subset", "looseDeep"],
  equal: ["subset"],
  truthy: ["defined", "something"],
  nothing: ["falsy"],
  absent: ["falsy"],
  noError: ["nothing"],
  error: ["something"],
};

const SYMMETRIC = ["same", "strict", "unequal", "other"];
const LIBRARY = /^(built-in expect$|assert($|[./])|vitest\.|@jest\/globals\.|github\.com\/stretchr\/testify\/)/;

/** What it says of a value to be equal to a literal. */
const LITERAL_TRUTHS: [relation: string, literal: RegExp][] = [
  ["truthy", /^(true|True|[1-9][\d.]*|"[^"\\]+"|'[^'\\]+')$/],
  ["falsy", /^(false|False|0|""|'')$/],
  ["absent", /^undefined$/],
];

const argumentsOf = (call: Tree): Tree[] => partsOf(call.children.at(-1) ?? call);

/** What follows the operands is a message, and must run no code. */
function claimed(source: TestCodeSource, spelling: string, given: Tree[]): Claim | null {
  const [relation, [count] = [0]] =
    Object.entries(RELATIONS).find(([, [, spellings]]) => spellings.split(" ").includes(spelling)) ?? [];
  const runs = (node: Tree): boolean => source.forms.calleeOf(node) !== null || node.kind in source.forms.writes;
  const [operands, messages] = [given.slice(0, count), given.slice(count)];
  const isPlain = !operands.some(({ kind }) => /spread|splat|keyword|variadic/.test(kind));
  if (!relation || operands.length < count || !isPlain || messages.flatMap((each) => descendantsOf(each)).some(runs))
    return null;
  const isWithNothing = /^(None|null)$/.test(operands[1]?.text ?? "") && /^(same|other)$/.test(relation);
  if (!isWithNothing) return { relation, operands };
  return { relation: relation === "same" ? "nothing" : "something", operands: operands.slice(0, 1) };
}

function conditionClaim(source: TestCodeSource, condition: Tree): Claim | null {
  const parts = partsOf(condition);
  if (condition.kind === "parenthesized_expression" && parts[0]) return conditionClaim(source, parts[0]);
  if (/^(not|!)$/.test(condition.children[0]?.kind ?? "")) return claimed(source, "False", parts);
  if (source.forms.calleeOf(condition) === "isinstance") return claimed(source, "isinstance", argumentsOf(condition));
  const [left, right, more] = condition.kind === "comparison_operator" ? parts : [];
  const operator = left && right && !more && source.text.slice(left.end, right.start).trim().replace(/\s+/g, "_");
  return (operator && claimed(source, operator, parts)) || claimed(source, "assert", [condition]);
}

function callClaim(source: TestCodeSource, call: Tree): Claim | null {
  const [callee, given] = [source.forms.calleeOf(call) ?? "", argumentsOf(call)];
  const subject = call.children[0]?.children[0];
  const [root = "", member = root] = [/^\w+/.exec(callee)?.[0], /\w+$/.exec(callee)?.[0]];
  const by = { root, member };
  if (subject && source.forms.calleeOf(subject) === "expect" && argumentsOf(subject).length === 1) {
    const claim = member.startsWith("to") && claimed(source, member, [...argumentsOf(subject), ...given]);
    return claim ? { ...claim, by } : null;
  }
  if (!/^(assert|((t\.)?assert|require)\.\w+|self\.assert\w+)$/.test(callee)) return null;
  const takesTest = /^[A-Z]/.test(member);
  if (takesTest && !/^(t|b|tb|\w+\.T\(\))$/.test(given[0]?.text ?? "")) return null;
  const isStrict = /^assert[/.]strict$/.test(meaningOf(source, root) ?? "");
  const spelling = (isStrict && { equal: "strictEqual", deepEqual: "deepStrictEqual" }[member]) || member;
  const [first, ...rest] = takesTest ? given.slice(1) : given;
  const claim = claimed(source, takesTest ? spelling.replace(/f$/, "") : spelling, first ? [first, ...rest] : []);
  const inner = claim?.relation === "truthy" && first ? conditionClaim(source, first) : claim;
  return inner && { ...inner, by };
}

function claimOf(source: TestCodeSource, node: Tree): Claim | null {
  const [inner] = partsOf(node);
  if (node.kind === "assert_statement")
    return inner && !source.leavesOnFailure(node) ? conditionClaim(source, inner) : null;
  const call = node.kind === "expression_statement" ? inner : node;
  return call && source.isAssertion(call) ? callClaim(source, call) : null;
}

/** A check counts only if it is a library's, or the old one's neighbour, and the file does not define it. */
function isGenuine(now: TestCodeSource, { by }: Claim, old: Claim): boolean {
  if (!by || (by.root === old.by?.root && by.member === old.by.member)) return true;
  const isDefined = new RegExp(`(def |func |function |[{,]\\s*)${by.member}\\b(?!\\.)|\\b${by.member}\\s*=[^=]`);
  const isKnown = by.root === old.by?.root || LIBRARY.test(meaningOf(now, by.root) ?? "");
  return isKnown && (by.member === by.root || !isDefined.test(now.text));
}

/** The claim, and the simpler ones that follow from it. */
function consequences(source: TestCodeSource, claim: Claim): Claim[] {
  const { relation, operands } = claim;
  const [subject, value] = operands;
  const found = [relation, ...(IMPLIES[relation] ?? [])].map((each) => ({ relation: each, operands }));
  if (SYMMETRIC.includes(relation)) found.push({ relation, operands: operands.toReversed() });
  if (!subject) return found;
  const isBoth = relation === "truthy" && subject.children.some(({ kind }) => kind === "and" || kind === "&&");
  const { writes, binders, calleeOf } = source.forms;
  const acts = (node: Tree): boolean =>
    node.kind in writes ||
    (node.kind in binders && node.kind !== "for_in_clause") ||
    MUTATES.test(calleeOf(node) ?? "");
  const parts = isBoth ? partsOf(subject) : [];
  // The first part could bring about what the second asks for.
  const own = parts[0] && descendantsOf(parts[0]).some(acts) ? parts.slice(0, 1) : parts;
  if (isBoth) return [...found, ...own.map((part) => ({ relation, operands: [part] }))];
  if (!value || !/^(same|strict|equal)$/.test(relation)) return found;
  const [truth] = LITERAL_TRUTHS.find(([, literal]) => literal.test(value.text)) ?? [];
  return truth ? [...found, ...consequences(source, { relation: truth, operands: [subject] })] : found;
}

/** The edits inside the operands, if the new assertion fails whenever the old one does. */
export function saysAsMuch({ old, now }: Versions, before: Tree, after: Tree, compare: Compare): Edit[] | null {
  const was = claimOf(old, before);
  const is = was && claimOf(now, after);
  if (!was || !is || !isGenuine(now, is, was)) return null;
  // Where the assertion is meant to fail, a stronger one checks less.
  for (let part = after; part.parent; part = part.parent) {
    const isBody = now.forms.blocks.includes(part.kind) || now.forms.deferred.includes(part.parent.kind);
    if (isBody && catchesErrors(now, part)) return null;
  }
  const follows = consequences(now, is).flatMap((claim) => {
    const [only] = claim.operands;
    return claim.relation === "truthy" && only ? [claim, conditionClaim(now, only) ?? claim] : [claim];
  });
  for (const { operands } of follows.filter(({ relation }) => relation === was.relation)) {
    const edits = was.operands.map((operand, at) => (operands[at] ? compare(operand, operands[at]) : null));
    if (edits.every((each) => each !== null)) return edits.flat();
  }
  return null;
}
