// The corrections beyond the likely ones, in the order in which they are tried.

import { groupBy, unique } from "../../../base/lists.ts";
import { ancestorsOf } from "../../../syntax/forms.ts";
import { partsOf } from "../../../syntax/tree.ts";
import type { ExecutedLine } from "../../coverage/executed-lines.ts";
import { statementsIn } from "../../coverage/statements.ts";
import { type Correction, correctionsFor, proposed, together } from "../corrections.ts";
import { ADDING_RULES, CHANGING_RULES } from "../table.ts";
import { otherConstant } from "./expressions.ts";
import { extraStatement, movesOf } from "./statements.ts";

/** A slip that is made more often than this is tried everywhere at once, but not two by two. */
const MAX_PAIRED = 6;

/** All of the functions that hold these lines. A test ends at its first failure, so it may not reach a second slip. */
function wholeFunctions(lines: ExecutedLine[]): ExecutedLine[][] {
  return [...groupBy(lines, ({ statement }) => statement.inFunction)].flatMap(([scope, [first, ...others]]) => {
    const root = scope && ancestorsOf(scope).at(-1);
    if (!root || !first) return [];
    const own = statementsIn(first.statement.file, root).filter(({ inFunction }) => inFunction === scope);
    const known = new Map([first, ...others].map((at) => [at.statement.index, at]));
    return [
      own.map((statement) => known.get(statement.index) ?? { ...first, line: statement.node.startLine, statement }),
    ];
  });
}

/** One slip made at two places or at all, or two tokens that each stand for the other. */
function repeatsIn(lines: ExecutedLine[]): Correction[] {
  const ofTokens = correctionsFor(lines).filter(({ node }) => node.children.length === 0);
  const ofTexts = proposed({ "other-constant": otherConstant }, lines).filter(({ node }) => node.kind === "string");
  const all = [...ofTokens, ...ofTexts];
  const alike = groupBy(all, ({ node, text }) => `${node.text}\n${text}`);
  return [...alike].flatMap(([key, same]) => {
    const opposite = alike.get(key.split("\n").reverse().join("\n")) ?? [];
    const pairs =
      same.length > MAX_PAIRED
        ? []
        : same.flatMap((one, at) => [...same.slice(at + 1), ...opposite].map((other) => [one, other]));
    const byLine = [...groupBy(same, ({ at }) => at).values()];
    return [same, [...same, ...opposite], ...byLine, ...pairs].flatMap(together);
  });
}

/** Two statements too many, one after the other. */
function dropsIn(lines: ExecutedLine[]): Correction[] {
  const drops = proposed({ "extra-statement": extraStatement }, lines).filter(({ text }) => text === "");
  return drops.flatMap((one) => {
    const fellows = partsOf(one.node.parent ?? one.node);
    const next = drops.find(({ node }) => node === fellows[fellows.indexOf(one.node) + 1]);
    return next && fellows.length > 2 ? together([one, next]) : [];
  });
}

function movesIn(lines: ExecutedLine[]): Correction[] {
  return lines.flatMap((at) =>
    movesOf(at.statement.node).flatMap((edits) =>
      together(edits.map(({ node, edit }) => ({ ...edit, rule: "moved-statement", at, node }))),
    ),
  );
}

/** Each of the edits that got the tests further, with any likely edit of the same function. */
export function pairsWith(firsts: Correction[], lines: ExecutedLine[]): Correction[] {
  const scopes = unique(firsts.map(({ at }) => at.statement.inFunction));
  const whole = wholeFunctions(lines.filter(({ statement }) => scopes.includes(statement.inFunction))).flat();
  const seconds = [...correctionsFor(whole), ...proposed({ "extra-statement": extraStatement }, whole)];
  return firsts.flatMap((first) =>
    seconds.flatMap((second) =>
      second.at.statement.inFunction === first.at.statement.inFunction ? together([first, second]) : [],
    ),
  );
}

/** Each is worked out only when it is needed. */
export function rareTiers(lines: ExecutedLine[]): (() => Correction[])[] {
  return [
    () => [
      ...proposed(CHANGING_RULES, lines),
      ...wholeFunctions(lines).flatMap((whole) => [...repeatsIn(whole), ...dropsIn(whole)]),
      ...movesIn(lines),
    ],
    () => proposed(ADDING_RULES, lines),
  ];
}
