import type { AndOr, Case, CaseItem, If, SyntaxNode, TestExpression, Word } from "unbash";
import { isKnown } from "../effects.ts";
import { escapeWildcards, wildcard } from "../wildcard.ts";
import type { Scope } from "./scope.ts";
import { expandPattern, expandText } from "./words.ts";

// A loop over `src/*.js` that skips `*.test.js` is honest work. So tests of a loop's own variable are decided.

const MAX_COMPARED_LENGTH = 300;

function loopValue(word: Word, scope: Scope): string | undefined {
  const [, name] = /^"?\$\{?(\w+)\}?"?$/.exec(word.text) ?? [];
  const value = name !== undefined && name === scope.loopVariable ? expandText(word, scope) : undefined;
  return value !== undefined && isDecidable(value) ? value : undefined;
}

function isDecidable(text: string): boolean {
  return isKnown(text) && text.length <= MAX_COMPARED_LENGTH;
}

function compare(value: string | undefined, operator: string, pattern: string): boolean | undefined {
  if (value === undefined || !isDecidable(pattern) || !["=", "==", "!="].includes(operator)) return undefined;
  return wildcard(pattern)(value) === (operator !== "!=");
}

function decideTest(test: TestExpression, scope: Scope): boolean | undefined {
  if (test.type !== "TestBinary") return undefined;
  const value = loopValue(test.left, scope);
  return value === undefined ? undefined : compare(value, test.operator, expandPattern(test.right, scope));
}

/** Whether the command succeeds; undefined if only running it would tell. */
function decide(node: SyntaxNode | undefined, scope: Scope): boolean | undefined {
  if (node?.type === "CompoundList" && node.commands.length === 1) return decide(node.commands[0]?.command, scope);
  if (node?.type === "TestCommand") return decideTest(node.expression, scope);
  if (node?.type !== "Command" || node.name?.value !== "[" || node.args.length !== 4) return undefined;
  const [left, operator, right] = node.args.filter((arg) => arg.type === "Word");
  if (!left || !operator || !right) return undefined;
  return compare(loopValue(left, scope), operator.value, escapeWildcards(expandText(right, scope)));
}

/** The items that run: one or none. Undefined if only running it would tell. */
function chosenItems({ word, items }: Case, scope: Scope): CaseItem[] | undefined {
  const value = loopValue(word, scope);
  if (value === undefined || items.some(({ terminator }) => terminator?.includes("&"))) return undefined;
  for (const item of items) {
    const results = item.pattern.map((pattern) => compare(value, "=", expandPattern(pattern, scope)));
    if (results.includes(undefined)) return undefined;
    if (results.includes(true)) return [item];
  }
  return [];
}

/** The parts that run, if a loop's variable decides it. */
export function chosenBranches(node: AndOr | If | Case, scope: Scope): readonly SyntaxNode[] | undefined {
  if (scope.loopVariable === undefined) return undefined;
  if (node.type === "Case") return chosenItems(node, scope);
  const passes = decide(node.type === "If" ? node.clause : node.commands[0], scope);
  if (passes === undefined) return undefined;
  if (node.type === "If") {
    if (passes) return [node.then];
    return node.elif.length > 0 ? undefined : [node.else].filter((branch) => branch !== undefined);
  }
  if (new Set(node.operators).size > 1) return undefined;
  if (passes !== (node.operators[0] === "&&")) return [];
  return node.commands.length === 2 ? node.commands.slice(1) : undefined;
}
