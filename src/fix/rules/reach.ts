// What the tests reach of a function once it is corrected.

import { diffArrays } from "diff";
import { firstLine } from "../../base/text.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { ancestorsOf, asBranch, statementsOf } from "../../syntax/forms.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { type ExecutedLine, noLongerExecuted, type TracedFailures } from "../coverage/executed-lines.ts";
import { type SourceFile, type Statement, statementsIn } from "../coverage/statements.ts";
import { DROPS_CODE } from "./clauses.ts";
import { type Correction, correctedText, editsIn } from "./corrections.ts";
import type { Survivor } from "./search.ts";

function statementsWith(file: SourceFile, text: string): Statement[] {
  const root = readTree(file.path, text);
  return root ? statementsIn(file, root) : [];
}

/** Statements are known by their places. This gives the new place of each that a correction leaves as it is. */
export function newPlaces(correction: Correction): Map<number, number> {
  const { file } = correction.at.statement;
  const [before = [], after = []] = [file.text, correctedText(correction)].map((text) =>
    statementsWith(file, text).map(({ node }) => firstLine(node.text)),
  );
  const places = new Map<number, number>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after)) {
    for (let step = 0; step < count && !added && !removed; step++) places.set(from + step, to + step);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return places;
}

/** A statement too many may go, with the small functions in it. Nothing else that ran may. */
function drops(correction: Correction, { file, statement }: ExecutedLine): boolean {
  const { node, form } = statement;
  return editsIn(correction).some(
    ({ rule, at, start, end, text }) =>
      DROPS_CODE.test(rule) &&
      file === at.file &&
      node !== at.statement.node &&
      !(rule === "extra-statement" && form === "expression") &&
      start <= node.start &&
      node.end <= end &&
      !text.includes(node.text),
  );
}

/** How each arm starts, of the nearest condition around a correction. */
function armsAround({ node }: Correction): number[] {
  const branch = ancestorsOf(node).map(asBranch).find(Boolean);
  const arms = branch ? [branch.whenTrue, branch.whenFalse] : [];
  return arms.flatMap((arm) => (arm && statementsOf(arm)[0]?.start) ?? []);
}

/**
 * The commonest wrong patch passes by switching off code that no other test needs. Another leaves a condition
 * that always comes out the same way, and does all the work in one arm. That takes `isSure` to be believed.
 */
export async function unreachedBy(
  context: JudgeContext,
  { failing, lines }: TracedFailures,
  { correction, tree }: Survivor,
  isSure: () => Promise<boolean>,
): Promise<string | null> {
  const { at } = correction;
  const { file, inFunction } = at.statement;
  const switchedOff = ({ file, line }: ExecutedLine): string =>
    `then no test reaches ${file}:${line}, so it may only switch that code off`;
  const dropped = lines.find((line) => drops(correction, line));
  if (dropped) return switchedOff(dropped);
  const starts = editsIn(correction).flatMap(armsAround);
  const arms = statementsWith(file, file.text).flatMap((statement) =>
    starts.includes(statement.node.start) ? { ...at, line: statement.node.startLine, statement } : [],
  );
  const neighbours = lines.filter(({ statement }) => inFunction && statement.inFunction === inFunction);
  const places = newPlaces(correction);
  const watched = [...neighbours, ...arms].flatMap((line) => {
    const index = places.get(line.statement.index);
    return index === undefined ? [] : { ...line, statement: { ...line.statement, index } };
  });
  const [unused] = await noLongerExecuted(context, failing, { lines: watched, changed: tree });
  if (!unused) return null;
  if (neighbours.some(({ statement }) => statement.node === unused.statement.node)) return switchedOff(unused);
  return (await isSure())
    ? null
    : `no test reaches ${unused.file}:${unused.line}, so the fault may be in its condition`;
}
