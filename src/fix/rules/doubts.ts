import { inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type ExecutedLine, noLongerExecuted, type TracedFailures } from "../coverage/executed-lines.ts";
import { dropsClause, withOldClause } from "./clauses.ts";
import type { Survivor } from "./search.ts";
import { SWEEPING_RULES } from "./table.ts";
import { passesWith } from "./trials.ts";

/** So few tests can miss a plain mistake by chance. */
const MAX_UNAWARE_TESTS = 3;

/** When many tests pass both before and after a sweeping change, they are too weak there to vouch for it. */
function goesUnnoticed({ correction: { rule, at } }: Survivor): string | null {
  if (!(rule in SWEEPING_RULES) || at.passingTests <= MAX_UNAWARE_TESTS) return null;
  return `${at.passingTests} other tests run that line and notice no difference, so they cannot vouch for it`;
}

/** The commonest wrong patch passes by switching off code that no other test needs. */
async function switchesOff(
  context: JudgeContext,
  { failing, lines }: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  const { at, start, end, text } = survivor.correction;
  const { inFunction } = at.statement;
  const isDropped = ({ file, statement: { node } }: ExecutedLine): boolean =>
    file === at.file &&
    node !== at.statement.node &&
    start <= node.start &&
    node.end <= end &&
    !text.includes(node.text);
  const neighbours = lines.filter(({ statement }) => inFunction && statement.inFunction === inFunction);
  const unused =
    lines.find(isDropped) ??
    (await noLongerExecuted(context, failing, { lines: neighbours, changed: survivor.tree }))[0];
  return unused ? `then no test reaches ${unused.file}:${unused.line}, so it may only switch that code off` : null;
}

/** Where a case is missing, a clause that no test depends on can be bent until it stands in for that case. */
async function bendsClause(context: JudgeContext, traced: TracedFailures, survivor: Survivor): Promise<string | null> {
  if (dropsClause(survivor.correction)) return "it drops a condition, whose purpose no test shows";
  const rivals = withOldClause(survivor.correction);
  if (rivals.length === 0) return null;
  return inCleanRoom(
    context,
    traced.failing.tree,
    async (room) => {
      for (const rival of rivals) {
        if (await passesWith(context, room, rival, { ...traced.failing, runs: survivor.runs }))
          return `the tests also pass with \`${rival.node.text}\` kept beside it, so a case may be missing instead`;
      }
      return null;
    },
    "fixer",
  );
}

/** Why even a sole survivor should be left to a person; null if there is no reason. */
export async function doubtAbout(
  context: JudgeContext,
  found: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  return (
    goesUnnoticed(survivor) ?? (await bendsClause(context, found, survivor)) ?? switchesOff(context, found, survivor)
  );
}
