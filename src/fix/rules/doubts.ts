import { plural } from "../../base/text.ts";
import { CleanRoom, inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { TracedFailures } from "../coverage/executed-lines.ts";
import { areYesOrNo, isOneOfMany, tellLittle, withSlack } from "./chance.ts";
import { dropsClause, isListed, namesCase, withOldClause } from "./clauses.ts";
import type { Correction } from "./corrections.ts";
import { Evidence } from "./evidence.ts";
import { unreachedBy } from "./reach.ts";
import type { Survivor } from "./search.ts";
import { MAX_UNAWARE_TESTS, NARROW_RULES } from "./table.ts";
import { passesWith } from "./trials.ts";

/** A lucky correction mends the one or two inputs that happen to be tested. */
const MIN_MENDED = { likely: 2, beyondDoubt: 3 };

/** When many tests pass both before and after a sweeping change, they are too weak there to vouch for it. */
function goesUnnoticed({ correction: { rule, at } }: Survivor): string | null {
  if (rule in NARROW_RULES || at.passingTests <= MAX_UNAWARE_TESTS) return null;
  return `${at.passingTests} other tests run that line and notice no difference, so they cannot vouch for it`;
}

/**
 * Versions of a survivor that pass too show that the tests do not settle it. `isNoCase` may show that the old clause,
 * which such a version keeps, stood for no case at all.
 */
export async function isUnsettled(
  context: JudgeContext,
  { failing }: TracedFailures,
  { correction, runs }: Survivor,
  isNoCase?: () => Promise<boolean>,
): Promise<string | null> {
  if (dropsClause(correction)) return "it drops a condition, whose purpose no test shows";
  const [withOld, slack] = [withOldClause(correction), withSlack(correction)];
  const tryRivals = async (room: CleanRoom): Promise<string | null> => {
    const passes = (rival: Correction): Promise<unknown> => passesWith(context, room, rival, { ...failing, runs });
    for (const rival of slack) if (await passes(rival)) return `the tests also pass with \`${rival.text}\``;
    // Where a case is missing, a clause that no test depends on can be bent until it stands in for that case.
    for (const rival of withOld) {
      if (!(await passes(rival))) continue;
      if (await isNoCase?.()) break;
      const old = rival.parts ? "the old condition" : `\`${rival.node.text}\``;
      return `the tests also pass with ${old} kept beside it, so a case may be missing instead`;
    }
    return null;
  };
  return withOld.length + slack.length > 0 ? inCleanRoom(context, failing.tree, tryRivals, "fixer") : null;
}

/** A missing case is mostly one of a list, and shows on an input or two. A wrong clause shows on more. */
async function standsForNoCase({ correction }: Survivor, evidence: Evidence): Promise<boolean> {
  if (namesCase(correction) && (isListed(correction) || areYesOrNo(await evidence.answers()))) return false;
  return (await evidence.mended()) >= MIN_MENDED.beyondDoubt;
}

async function mayBeLuck({ correction }: Survivor, evidence: Evidence): Promise<string | null> {
  const answers = isOneOfMany(correction) ? await evidence.answers() : [];
  if (tellLittle(answers) && (correction.parts || (await evidence.mended()) < MIN_MENDED.beyondDoubt))
    return `the function answers yes or no, and on ${plural(answers.length, "tested input")} a wrong correction may be right by chance`;
  return correction.isRare && (await evidence.mended()) < MIN_MENDED.likely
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
  const isSure = async (): Promise<boolean> =>
    !isOneOfMany(survivor.correction) || (await evidence.mended()) >= MIN_MENDED.beyondDoubt;
  try {
    return (
      goesUnnoticed(survivor) ??
      (await isUnsettled(context, found, survivor, () => standsForNoCase(survivor, evidence))) ??
      (await mayBeLuck(survivor, evidence)) ??
      (await unreachedBy(context, found, survivor, isSure))
    );
  } finally {
    room.close();
  }
}
