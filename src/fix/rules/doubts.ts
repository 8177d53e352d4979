import { plural } from "../../base/text.ts";
import { CleanRoom, inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { interpretedOf } from "../../languages/languages.ts";
import { type ExecutedLine, noLongerExecuted, type TracedFailures } from "../coverage/executed-lines.ts";
import { agreementOf } from "./agreement.ts";
import { areYesOrNo, isOneOfMany, tellLittle, withSlack } from "./chance.ts";
import { dropsClause, namesCase, withOldClause } from "./clauses.ts";
import { correctedTree } from "./corrections.ts";
import { Evidence } from "./evidence.ts";
import type { Survivor } from "./search.ts";
import { MAX_UNAWARE_TESTS, NARROW_RULES } from "./table.ts";
import { passesWith } from "./trials.ts";

/** A lucky correction mends the one or two inputs that happen to be tested. */
const MIN_MENDED = { byRareRule: 2, beyondDoubt: 3 };

/** When many tests pass both before and after a sweeping change, they are too weak there to vouch for it. */
function goesUnnoticed({ correction: { rule, at } }: Survivor): string | null {
  if (rule in NARROW_RULES || at.passingTests <= MAX_UNAWARE_TESTS) return null;
  return `${at.passingTests} other tests run that line and notice no difference, so they cannot vouch for it`;
}

/** The commonest wrong patch passes by switching off code that no other test needs. */
async function switchesOff(
  context: JudgeContext,
  { failing, lines }: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  const { correction } = survivor;
  const { rule, at, start, end, text } = correction;
  const { inFunction } = at.statement;
  const isDropped = ({ file, statement: { node } }: ExecutedLine): boolean =>
    rule.startsWith("extra-") &&
    file === at.file &&
    node !== at.statement.node &&
    start <= node.start &&
    node.end <= end &&
    !text.includes(node.text);
  const neighbours = lines.filter(({ statement }) => inFunction && statement.inFunction === inFunction);
  // Statements are known by their places, so one that is dropped keeps its own.
  const kept = rule === "extra-statement" && { ...correction, text: interpretedOf(at.file)?.words.nothing ?? "" };
  const changed = kept ? await correctedTree(context.repo, failing.tree, kept) : survivor.tree;
  const unused = lines.find(isDropped) ?? (await noLongerExecuted(context, failing, { lines: neighbours, changed }))[0];
  return unused ? `then no test reaches ${unused.file}:${unused.line}, so it may only switch that code off` : null;
}

/**
 * Versions of a survivor that pass too show that the tests do not settle it. `isNoCase` may show that the old clause,
 * which such a version keeps, stood for no case at all.
 */
export async function isUnsettled(
  context: JudgeContext,
  { failing }: TracedFailures,
  { correction, runs }: Survivor,
  isNoCase?: (withOld: Survivor) => Promise<boolean>,
): Promise<string | null> {
  if (dropsClause(correction)) return "it drops a condition, whose purpose no test shows";
  const [withOld, slack] = [withOldClause(correction), withSlack(correction)];
  const tryRivals = async (room: CleanRoom): Promise<string | null> => {
    for (const rival of [...withOld, ...slack]) {
      const passed = await passesWith(context, room, rival, { ...failing, runs });
      if (!passed) continue;
      if (slack.includes(rival)) return `the tests also pass with \`${rival.text}\``;
      // Where a case is missing, a clause that no test depends on can be bent until it stands in for that case.
      const tree = await correctedTree(context.repo, failing.tree, rival);
      if (!(await isNoCase?.({ correction: rival, runs: passed, tree })))
        return `the tests also pass with \`${rival.node.text}\` kept beside it, so a case may be missing instead`;
    }
    return null;
  };
  return withOld.length + slack.length > 0 ? inCleanRoom(context, failing.tree, tryRivals, "fixer") : null;
}

async function mayBeLuck({ correction }: Survivor, evidence: Evidence): Promise<string | null> {
  if (!isOneOfMany(correction)) return null;
  const answers = await evidence.answers();
  if (tellLittle(answers) && (await evidence.mended()) < MIN_MENDED.beyondDoubt)
    return `the function answers yes or no, and on ${plural(answers.length, "tested input")} a wrong correction may be right by chance`;
  return correction.isRare && (await evidence.mended()) < MIN_MENDED.byRareRule
    ? "it is one of a great many, and was not seen to mend more than one tested input"
    : null;
}

/** Why even a sole survivor should be left to a person; null if there is no reason. */
export async function doubtAbout(
  context: JudgeContext,
  found: TracedFailures,
  survivor: Survivor,
): Promise<string | null> {
  const room = new CleanRoom(context, "fixer");
  const evidence = new Evidence(context, room, found.failing, survivor);
  // A function that answers yes or no is a list of cases, and nearby inputs seldom meet one.
  const isNoCase = async (withOld: Survivor): Promise<boolean> =>
    !namesCase(survivor.correction) &&
    !areYesOrNo(await evidence.answers()) &&
    (await evidence.mended()) >= MIN_MENDED.beyondDoubt &&
    (await agreementOf(context, found.failing, [survivor, withOld])) !== null;
  try {
    return (
      goesUnnoticed(survivor) ??
      (await isUnsettled(context, found, survivor, isNoCase)) ??
      (await mayBeLuck(survivor, evidence)) ??
      (await switchesOff(context, found, survivor))
    );
  } finally {
    room.close();
  }
}
