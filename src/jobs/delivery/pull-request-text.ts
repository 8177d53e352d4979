import { clip, firstLine, plural } from "../../base/text.ts";
import { formatSpend } from "../../budget/money.ts";
import { reviewLines } from "../../fix/review/words.ts";
import type { IssueRecord, SessionRecord } from "../../fix/session-record.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { describeFailure, placeOfFailure } from "../../judge/describe-failure.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { LABEL_PREFIX } from "../../pull-request/approval.ts";
import { fenced, plain } from "../../runs/reports/markdown.ts";
import { describeChecks, describeCounts } from "../../runs/reports/wording.ts";
import type { RunRecord } from "../../runs/run-record.ts";

/** With these, a description stays below GitHub's 65,536 characters. */
const MAX_FAILURES = 10;
const MAX_PROBES = 12;
const MAX_TEXT_LENGTH = 2000;
const MAX_DETAIL_LENGTH = 200;

export function pageUrl(dashboardUrl: string, page: string): string {
  return dashboardUrl.replace(/\/+$/, "") + page;
}

/**
 * The first line of a commit, or the title of a pull request. In these GitHub acts on `@name`, `#12` and `[skip ci]`,
 * which a test's name may hold. A space of no width breaks them.
 */
export function subjectOf(text: string): string {
  return firstLine(text).replace(/@(?=\w)|(#|\bGH-|\/issues\/)(?=\d)|\[(?=(skip|no|ci|actions) )/gi, "$&\u200b");
}

const quoted = (text: string): string => fenced([clip(text, MAX_TEXT_LENGTH)]);

interface FixFacts {
  issue: IssueRecord;
  /** The tests that the patch turns green, as they failed. */
  failures: SuiteTest[];
  session: SessionRecord;
  run: RunRecord;
  dashboardUrl: string | undefined;
}

export function fixDescription({ issue, failures, session, run, dashboardUrl }: FixFacts): string {
  const rest = failures.length - MAX_FAILURES;
  const probes = run.probes
    .slice(0, MAX_PROBES)
    .map(({ probe, state, detail }) => `- \`${probe}\` ${state}: ${plain(clip(detail, MAX_DETAIL_LENGTH))}`);
  const review = reviewLines(issue.review);
  const turns = issue.turns > 0 ? `, in ${plural(issue.turns, "turn")}` : "";
  return [
    `This patch turns ${plural(failures.length, "test")} green. The judge replayed it alone in a clean room: no frozen file changed, and nothing that passed fails.`,
    `**Verdict** with all of the session's patches: ${run.verdict}, ${describeCounts(run.tests)}${describeChecks(run)}.`,
    `**Cost:** ${formatSpend(issue.spentUsd, issue.spendUnknown)}${turns}, by ${plain(issue.fixer ?? "")}.`,
    "### What the fixer says",
    quoted(issue.reason),
    ...(review.length > 0 ? ["### After the judge", ...review.map(quoted)] : []),
    "### What failed",
    ...failures
      .slice(0, MAX_FAILURES)
      .map((test) =>
        quoted([`${test.name}  ${placeOfFailure(test)}`, ...describeFailure(test, MAX_DETAIL_LENGTH)].join("\n")),
      ),
    ...(rest > 0 ? [`... and ${rest} more.`] : []),
    ...(probes.length > 0 ? ["### Probes", probes.join("\n")] : []),
    dashboardUrl
      ? `[Every turn, and the evidence](${pageUrl(dashboardUrl, `/sessions/${session.id}`)})`
      : `Every turn, and the evidence: \`fairgreen report ${session.id}\``,
  ].join("\n\n");
}

export function healDescription(
  campaign: CampaignView,
  digest: string | null,
  dashboardUrl: string | undefined,
): string {
  const { id, label, proposal, review, verification, events, spentUsd } = campaign;
  const approver = events.findLast(({ state, actor }) => state === "verifying" && actor)?.actor ?? "A reviewer";
  const edits = review?.edits.map(({ description }) => description) ?? [];
  return [
    `This heal changes tests, for a failure labelled \`${label}\`. ${plain(approver)} approved exactly these bytes.`,
    `**Verdict:** ${verification?.verdict}. ${plain(clip(verification?.detail ?? "", MAX_TEXT_LENGTH))}`,
    `**Cost:** ${formatSpend(spentUsd)}, by the ${plain(proposal?.proposer ?? "")} proposer.`,
    digest
      ? `**Digest:** \`${digest}\`. The label \`${LABEL_PREFIX}${digest}\` lets this change, and no other, through the pull-request gate.`
      : "The pull-request gate needs no approval for it.",
    "### Why",
    quoted(proposal?.explanation ?? ""),
    ...(edits.length > 0
      ? [`### What changes${review?.weakens ? ", and may weaken a test" : ""}`, quoted(edits.join("\n"))]
      : []),
    dashboardUrl
      ? `[The review, and its proofs](${pageUrl(dashboardUrl, `/heals/${id}`)})`
      : `The review, and its proofs: \`fairgreen heal show ${id}\``,
  ].join("\n\n");
}
