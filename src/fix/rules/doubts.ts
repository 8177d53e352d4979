import { plural } from "../../base/text.ts";
import { CleanRoom, inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import { type ExecutedLine, noLongerExecuted, type TracedFailures } from "../coverage/executed-lines.ts";
import { callsOf, recorderFor } from "./calls.ts";
import { isOneOfMany, tellLittle, withSlack } from "./chance.ts";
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

/** Versions of a survivor that pass too show that the tests do not settle it. */
export async function isUnsettled(
  context: JudgeContext,
  { failing }: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  const { correction, runs } = survivor;
  if (dropsClause(correction)) return "it drops a condition, whose purpose no test shows";
  const rivals = [
    // Where a case is missing, a clause that no test depends on can be bent until it stands in for that case.
    ...withOldClause(correction).map((rival) => ({
      rival,
      why: `the tests also pass with \`${rival.node.text}\` kept beside it, so a case may be missing instead`,
    })),
    ...withSlack(correction).map((rival) => ({ rival, why: `the tests also pass with \`${rival.text}\`` })),
  ];
  const tryRivals = async (room: CleanRoom): Promise<string | null> => {
    for (const { rival, why } of rivals) if (await passesWith(context, room, rival, { ...failing, runs })) return why;
    return null;
  };
  return rivals.length > 0 ? inCleanRoom(context, failing.tree, tryRivals, "fixer") : null;
}

async function mayBeLuck(
  context: JudgeContext,
  { failing }: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  if (!isOneOfMany(survivor.correction)) return null;
  const files = new Set(failing.targets.map(({ file }) => file));
  const beside = testsOf(survivor.runs).filter(({ file, status }) => files.has(file) && status === "passed");
  const room = new CleanRoom(context, "fixer");
  try {
    const recorder = await recorderFor(context, room, survivor, { from: failing.tree, tests: beside });
    const answers = recorder ? (await callsOf(recorder, survivor)).map(({ answer }) => answer) : [];
    return tellLittle(answers)
      ? `the function answers yes or no, and on ${plural(answers.length, "tested input")} a wrong correction may be right by chance`
      : null;
  } finally {
    room.close();
  }
}

/** Why even a sole survivor should be left to a person; null if there is no reason. */
export async function doubtAbout(
  context: JudgeContext,
  found: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  return (
    goesUnnoticed(survivor) ??
    (await isUnsettled(context, found, survivor)) ??
    (await mayBeLuck(context, found, survivor)) ??
    switchesOff(context, found, survivor)
  );
}
