import { groupBy } from "../base/lists.ts";
import { clip, indent, type Paint, plural } from "../base/text.ts";
import { formatSpend, formatUsd } from "../budget/money.ts";
import { shortId } from "../runs/run-record.ts";
import { LEVERS } from "../store/triage/attempts.ts";
import { reviewLines } from "./review/words.ts";
import type { IssueRecord, SessionRecord } from "./session-record.ts";
import type { Vote } from "./shapes.ts";

const MAX_PATCH_LINES = 60;
const MAX_CANDIDATES = 6;
const MAX_CHOICE_LENGTH = 400;
const MAX_ALIKE = 8;

/** The changed lines of a diff, under the name of each file. */
function patchText(patch: string, paint: Paint): string {
  const lines = patch.split(/^(?=diff --git )/m).flatMap((file) => {
    const [header = "", ...hunks] = file.split(/^@@.*\n/m);
    const name = /^diff --git a\/(.*) b\/\1$/m.exec(header)?.[1] ?? header.split("\n")[0] ?? "";
    const changed = hunks.flatMap((hunk) => hunk.split("\n")).filter((line) => /^[+-]/.test(line));
    return [paint("bold", name), ...changed.map((line) => paint(line.startsWith("+") ? "green" : "red", line))];
  });
  const rest = lines.length - MAX_PATCH_LINES;
  return [...lines.slice(0, MAX_PATCH_LINES), ...(rest > 0 ? [`... and ${plural(rest, "more line")}`] : [])].join("\n");
}

const applyCommand = (file: string): string => `git apply '${file.replaceAll("'", "'\\''")}'`;

function candidateLines({ candidates }: IssueRecord, earlier: IssueRecord[], paint: Paint): string[] {
  const patchesOf = (some: IssueRecord["candidates"]): string => some.map(({ patch }) => patch).join("\n");
  const twin = earlier.findIndex((other) => patchesOf(other.candidates) === patchesOf(candidates));
  if (candidates.length > 0 && twin >= 0) return [`Its candidates are those of #${twin + 1}.`];
  const shown = candidates
    .slice(0, MAX_CANDIDATES)
    .flatMap(({ description, patch, file }, index) => [
      `${index + 1}. ${description}`,
      indent(patchText(patch, paint), 3),
      ...(file ? [indent(paint("dim", applyCommand(file)), 3)] : []),
    ]);
  const rest = candidates.length - MAX_CANDIDATES;
  return [...shown, ...(rest > 0 ? [`... and ${rest} more in the same folder`] : [])];
}

function voteLines({ on, samples, basis, groups }: Vote): string[] {
  const tally = groups.map(
    ({ votes, choice }) => `${plural(votes, "vote")}:\n${indent(clip(choice, MAX_CHOICE_LENGTH), 2)}`,
  );
  return [`Vote on the ${on}, among ${plural(samples, "sample")}, grouped by ${basis}:`, indent(tally.join("\n"), 2)];
}

/** What was learnt along the way. */
function findingsOf({ notes = [], labels = [], vote, outcome }: IssueRecord, paint: Paint): string[] {
  const explained = outcome === "fixed" ? [] : labels.filter(({ label }) => label !== "unclear").slice(-1);
  return [
    ...notes.map((note) => paint("dim", note)),
    ...explained.map(({ label, evidence }) => `${paint("cyan", label)}: ${evidence}\n${LEVERS[label]}`),
    ...(vote ? voteLines(vote) : []),
  ];
}

function issueText(issue: IssueRecord, earlier: IssueRecord[], paint: Paint): { heading: string; body: string } {
  const { outcome, title, tests, fixer, turns, spentUsd, reason, patch } = issue;
  const facts = [
    plural(tests.length, "test"),
    fixer,
    turns > 0 && plural(turns, "turn"),
    (spentUsd > 0 || issue.spendUnknown) && formatSpend(spentUsd, issue.spendUnknown),
  ];
  const mark = outcome === "fixed" ? paint("green", "✓ fixed") : paint(fixer ? "red" : "yellow", `✗ ${outcome}`);
  const details = [
    reason,
    ...findingsOf(issue, paint),
    ...(patch ? [patchText(patch, paint), ...reviewLines(issue.review)] : []),
    ...candidateLines(issue, earlier, paint),
    ...(issue.delivery ? [paint("cyan", issue.delivery.url ?? `On the branch ${issue.delivery.branch}`)] : []),
  ];
  return {
    heading: `${mark}  #${earlier.length + 1} ${title}  ${paint("dim", facts.filter(Boolean).join(", "))}`,
    body: indent(details.join("\n"), 4),
  };
}

/** One bug may fail many tests. Issues of which the same is said share a paragraph, or they would bury the patch. */
function issueParagraphs(issues: IssueRecord[], paint: Paint): string[] {
  const texts = issues.map((issue, index) => issueText(issue, issues.slice(0, index), paint));
  return [...groupBy(texts, ({ body }) => body)].map(([body, alike]) => {
    const rest = alike.length - MAX_ALIKE;
    const headings = alike.slice(0, MAX_ALIKE).map(({ heading }) => heading);
    return [...headings, ...(rest > 0 ? [`... and ${plural(rest, "more issue")}`] : []), body].join("\n");
  });
}

export function sessionText(record: SessionRecord, paint: Paint): string {
  const { id, issues, spentUsd, budgetUsd, stoppedBy } = record;
  const fixed = issues.filter(({ outcome }) => outcome === "fixed").length;
  const soFar = record.state === "running" ? " so far" : "";
  const tally = issues.length > 0 ? `Fixed ${fixed} of ${plural(issues.length, "issue")}` : "Nothing for a fixer to do";
  return [
    ...issueParagraphs(issues, paint),
    ...(stoppedBy ? [`${paint("red", "The session stopped early.")} ${stoppedBy.message}`] : []),
    `${tally}${soFar}. Spent ${formatSpend(spentUsd, record.spendUnknown)} of ${formatUsd(budgetUsd)}.  ${paint("dim", `session ${shortId(id)}`)}`,
  ].join("\n\n");
}
