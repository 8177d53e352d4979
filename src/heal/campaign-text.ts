import { listSome } from "../base/lists.ts";
import { clip, indent, type Paint, plural } from "../base/text.ts";
import { formatUsd } from "../budget/money.ts";
import { shortId } from "../runs/run-record.ts";
import { type CampaignState, STATE_NAMES } from "../store/campaign-states.ts";
import type { CampaignView, RunReview } from "./campaigns.ts";
import { isSound } from "./lifecycle/review-run.ts";
import type { HealReview, ProductChange, ProposedFile } from "./shapes.ts";

const MAX_CODE_LENGTH = 300;

type Colour = Parameters<Paint>[0];

const STATE_COLOURS: Partial<Record<CampaignState, Colour>> = {
  "awaiting-review": "cyan",
  verified: "green",
  reverted: "green",
  "no-heal-needed": "green",
};

const LINE_COLOURS: Record<string, Colour> = { "+": "green", "-": "red", "@": "dim", "\\": "dim" };

const MARKS = { good: ["green", "✓"], bad: ["red", "✗"], open: ["yellow", "?"] } as const;

interface ReviewCheck {
  mark: keyof typeof MARKS;
  heading: string;
}

const TRIALS: Record<HealReview["trial"]["state"], ReviewCheck> = {
  passed: { mark: "good", heading: "The trial passed" },
  failed: { mark: "bad", heading: "The trial failed" },
  inconclusive: { mark: "open", heading: "The trial was inconclusive" },
};

const PROOFS: Record<HealReview["canFail"]["state"], ReviewCheck> = {
  proven: { mark: "good", heading: "It can still fail" },
  survived: { mark: "bad", heading: "It did not fail when the product was broken" },
  "not-run": { mark: "open", heading: "It was not shown that it can still fail" },
};

function paintDiff(hunks: string, paint: Paint): string {
  const painted = (line: string): string => {
    const colour = LINE_COLOURS[line.charAt(0)];
    return colour ? paint(colour, line) : line;
  };
  return hunks.trimEnd().split(/\r?\n/).map(painted).join("\n");
}

/** The whole diff: a reviewer answers for every line. */
function diffText({ path, diff, isBinary, before, after }: ProposedFile, paint: Paint): string {
  const name = paint("bold", `${path}${before === null ? " (new)" : after === null ? " (deleted)" : ""}`);
  const start = diff.search(/^@@ /m);
  if (isBinary || start < 0) return `${name}\n${paint("dim", "Binary, or empty: there are no lines to show.")}`;
  return `${name}\n${paintDiff(diff.slice(start), paint)}`;
}

function productChangeText({ commit, author, subject, path, hunk }: ProductChange, paint: Paint): string {
  const made = commit ? `${commit.slice(0, 8)} ${subject} (${author})` : subject;
  return `${made}, in ${path}:\n${indent(paintDiff(hunk, paint), 2)}`;
}

export function reviewText(review: HealReview, suspicion: string | undefined, paint: Paint): string {
  const { trial, edits, weakens, canFail, productChanges = [], deadChecks = [] } = review;
  const checkText = ({ mark, heading }: ReviewCheck, details: string[]): string => {
    const [colour, sign] = MARKS[mark];
    return [`${paint(colour, sign)} ${heading}`, ...details.map((detail) => indent(detail, 4))].join("\n");
  };
  const editLines = edits.map(({ path, line, description, weakens: isWeaker, before, after }) => {
    const code = isWeaker ? `\n${indent(clip(after ?? before ?? "", MAX_CODE_LENGTH), 2)}` : "";
    return `${path}:${line}  ${isWeaker ? paint("red", description) : description}${code}`;
  });
  const strength: ReviewCheck = weakens
    ? { mark: "bad", heading: "It weakens the test" }
    : { mark: "good", heading: "No weakening was found" };
  const checks = [
    checkText(TRIALS[trial.state], [trial.detail]),
    checkText(strength, [...(suspicion ? [paint("red", suspicion)] : []), ...editLines]),
    checkText(PROOFS[canFail.state], [canFail.detail]),
  ];
  const hunks = productChanges.map((change) => productChangeText(change, paint));
  if (hunks.length > 0)
    checks.push(checkText({ mark: "open", heading: "Was this change to the product meant?" }, hunks));
  const dead = deadChecks.map(({ path, line, code }) => `${path}:${line}  ${code}`);
  if (dead.length > 0)
    checks.push(checkText({ mark: "bad", heading: "These checks of absence can never fail again" }, dead));
  return checks.join("\n");
}

function nextSteps(campaign: CampaignView): string[] {
  const { id, clusterId, state, isInterrupted, isReverting, revertedBy, isDraft, suspicion } = campaign;
  const heal = (verb: string): string => `fairgreen heal ${verb} ${shortId(id)}`;
  const start = `fairgreen heal start ${shortId(clusterId)}`;
  if (isReverting && revertedBy) return ["It is reverted once a worker has taken back its pull request."];
  if (suspicion && state === "no-progress")
    return [`If the product is wrong: fairgreen triage ${shortId(clusterId)} regression`];
  if (isDraft && state !== "awaiting-review") return [];
  if (isReverting) return [`A revert was cut short. To finish it: ${heal("revert")}`];
  if (state === "requested" || (state === "proposing" && isInterrupted)) return [`To go on: ${start}`];
  if (state === "awaiting-review")
    return ["Nothing has been written.", `  ${heal("approve")}`, `  ${heal("reject")} --reason "..."`];
  if (state === "awaiting-decision")
    return [
      "The heal is still applied.",
      `  to verify again: ${heal("approve")}`,
      `  to take it back: ${heal("revert")}`,
    ];
  if (state === "verifying") return [`If no process is at work on it: ${heal("approve")}`];
  if (state === "verified") return [`To take it back: ${heal("revert")}`];
  return state === "stale" ? [`For a new proposal: ${start}`] : [];
}

function filesLines({ state, delivery, overwritten }: CampaignView): string[] {
  if (delivery?.to === "branch")
    return delivery.branch ? [`It is on branch ${delivery.branch}. ${delivery.url ?? ""}`.trim()] : [];
  const files = listSome(delivery?.files.map(({ path }) => path) ?? [], 10);
  if (state === "verified") return [`Wrote ${files}, for you to commit.`];
  const copies = overwritten.map(({ path, copy }) => `Your later edits of ${path} are kept in ${copy}`);
  return state === "reverted" ? [`Restored ${files}.`, ...copies] : [];
}

/** Where a campaign stands, and what a person can do next. */
export function outcomeText(campaign: CampaignView, paint: Paint): string {
  const { id, state, stateName, reason, tokens, spentUsd } = campaign;
  const facts = [
    `${campaign.isDraft ? "draft" : "campaign"} ${shortId(id)}`,
    tokens > 0 && `${tokens} tokens, ${formatUsd(spentUsd)}`,
  ].filter(Boolean);
  const heading = `${paint(STATE_COLOURS[state] ?? "yellow", stateName)}  ${paint("dim", facts.join(", "))}`;
  return [heading, reason, ...filesLines(campaign), ...nextSteps(campaign)].filter(Boolean).join("\n");
}

export function campaignText(
  campaign: CampaignView,
  { paint, pictures, time }: { paint: Paint; pictures: string[]; time(iso: string): string },
): string {
  const { title, label, tests, proposal, review, events, delivery } = campaign;
  const history = events.map(({ at, state, actor, reason }) =>
    paint("dim", [time(at), STATE_NAMES[state], actor, actor && reason].filter(Boolean).join("  ")),
  );
  return [
    `${paint("bold", title)}  ${paint("dim", `${campaign.isDraft ? "not labelled" : label}, ${plural(tests.length, "test")}`)}`,
    proposal && `${proposal.explanation}  ${paint("dim", `(proposer: ${proposal.proposer})`)}`,
    ...(proposal?.files.map((file) => diffText(file, paint)) ?? []),
    pictures.join("\n"),
    review && reviewText(review, campaign.suspicion, paint),
    (delivery || campaign.state === "rejected") && history.join("\n"),
    outcomeText(campaign, paint),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** `texts` has the text of each item. */
export function runReviewText({ runId, items, unhealed }: RunReview, texts: string[], paint: Paint): string {
  const others = unhealed.map(
    ({ clusterId, title, reason }) =>
      `${shortId(clusterId)}  ${title}${reason ? `\n${indent(paint("dim", reason), 10)}` : ""}`,
  );
  const sound = items.filter(isSound).length;
  const last =
    sound > 0
      ? `To label and approve the ${plural(sound, "heal")} whose checks passed: fairgreen heal approve --run ${shortId(runId)}`
      : `Run ${shortId(runId)} has no heal that passed its checks.`;
  return [...texts, others.length > 0 && ["No draft for:", ...others].join("\n"), last]
    .filter(Boolean)
    .join(`\n\n${paint("dim", "─".repeat(40))}\n\n`);
}
