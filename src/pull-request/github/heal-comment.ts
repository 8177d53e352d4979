import { clip, plural, unpainted } from "../../base/text.ts";
import type { IssueRecord } from "../../fix/session-record.ts";
import { reviewText } from "../../heal/campaign-text.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { fenced, plain } from "../../runs/reports/markdown.ts";
import { describeCounts, doubtsOf } from "../../runs/reports/wording.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import type { HealOffer } from "./heal-offer.ts";

/** GitHub takes 65,536 characters, and an approval adds a line. */
const MAX_COMMENT_LENGTH = 60_000;
const MAX_BLOCK_LENGTH = 6000;
const MAX_LINE_LENGTH = 300;

export const COMMENT_MARK = "<!-- fairgreen heals -->";

/** It is the comment's second line, where no text of a test can stand. */
const BOX = /^(<!-- fairgreen heals -->\r?\n)- \[([ xX])\] \*\*Approve\*\* commit ([0-9a-f]{40,64})\b.*/;

/** The commit whose box is ticked in this comment, if it is. */
export function tickedCommit(body: string): string | null {
  const [, , tick = " ", commit = null] = BOX.exec(body) ?? [];
  return tick === " " ? null : commit;
}

/** The comment, with these words in place of its box. */
export const withoutBox = (body: string, words: string): string => body.replace(BOX, (_, mark) => mark + words);

export const unticked = (body: string): string => body.replace(/- \[[xX]\]/, "- [ ]");

const block = (text: string): string => fenced([clip(text.trimEnd(), MAX_BLOCK_LENGTH)]);
const line = (text: string): string => plain(clip(text, MAX_LINE_LENGTH));

function itemText(item: CampaignView, { verified }: HealOffer): string {
  const { id, title, tests, proposal, review, suspicion, reason } = item;
  const result = verified.get(id);
  const standing = result?.passed ? "Heal" : proposal ? "Heal left out of the commit" : "Likely regression";
  return [
    `### ${standing}: ${line(title)} (${plural(tests.length, "test")})`,
    block(proposal?.explanation ?? reason ?? ""),
    proposal && block(proposal.files.map(({ diff }) => diff).join("")),
    review && block(reviewText(review, suspicion, unpainted)),
    result && `Verify run: ${line(result.detail)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function fixText({ title, fixer, reason, patch }: IssueRecord): string {
  const judged = `By ${line(fixer ?? "")}. The judge replayed it in a clean room: no test changed, and nothing that passed fails.`;
  return [`### Fix of the source: ${line(title)}`, judged, block(reason), block(patch ?? "")].join("\n\n");
}

function sectionsOf(offer: HealOffer): string[] {
  const { review, fixes, fixProblem, alsoAllowed } = offer;
  const own = alsoAllowed.map(({ path, line: at, message, evidence = [] }) =>
    [`${path}:${at}  ${message}`, ...evidence].join("\n"),
  );
  const left = review.unhealed.map(({ title, reason }) => `- ${line(title)}${reason ? `: ${line(reason)}` : ""}`);
  return [
    own.length > 0 &&
      `### The approval also lets this branch's own changes to tests through the gate\n\n${block(own.join("\n"))}`,
    ...review.items.map((item) => itemText(item, offer)),
    ...fixes.map(fixText),
    left.length > 0 && `### No heal for\n\n${left.join("\n")}`,
    fixProblem && `### The fixer stopped\n\n${block(fixProblem)}`,
  ].filter((section) => typeof section === "string");
}

/** `canApprove` is false for a fork. Whole sections are left out: a cut inside a code fence would let its text out. */
export function commentText(run: RunRecord, offer: HealOffer | null, canApprove: boolean): string {
  const commit = canApprove && offer?.commit;
  const parts = [
    COMMENT_MARK +
      (commit ? `\n- [ ] **Approve** commit ${commit}: tick to push it to this branch. That takes write access.` : ""),
    `## Fairgreen: ${run.verdict} at ${run.commit}`,
    [`${describeCounts(run.tests)}.`, ...doubtsOf(run).slice(0, 5).map(line)].join(" "),
  ];
  const sections = offer ? sectionsOf(offer) : [];
  for (const [index, section] of sections.entries()) {
    if (parts.join("\n\n").length + section.length > MAX_COMMENT_LENGTH)
      return [
        ...parts,
        `**${plural(sections.length - index, "more part")} did not fit.** Read the commit before you approve it.`,
      ].join("\n\n");
    parts.push(section);
  }
  return parts.join("\n\n");
}
