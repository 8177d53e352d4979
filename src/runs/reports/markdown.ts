import { plural } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { describeFailure, placeOfFailure } from "../../judge/describe-failure.ts";
import type { RunRecord } from "../run-record.ts";
import {
  describeApproval,
  describeChecks,
  describeCounts,
  doubtsOf,
  failuresOf,
  gapsOf,
  placeOfFinding,
} from "./wording.ts";

const MAX_FAILURES_PER_CLUSTER = 10;
const MAX_GAPS = 50;
const MAX_VALUE_LENGTH = 2000;

/** Names and messages stay text: no markup, link, mention or HTML of theirs is rendered. */
export function plain(text: string): string {
  // GitHub looks for mentions and references after it has read the entities.
  const unlinked = text.replace(/\s+/g, " ").replace(/@(?=\w)|#(?=\d)|\bwww(?=\.)/gi, "$&\u200b");
  return unlinked.replace(/[\\`*_[\]<>|#!~&@$:]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function fenced(lines: string[]): string {
  const text = lines.join("\n");
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function findingBlocks(finding: Finding): string[] {
  const { level, rule, message, evidence } = finding;
  const place = finding.line ? ` ${plain(placeOfFinding(finding))}` : "";
  return [`**${level}** \`${rule}\`${place}: ${plain(message)}`, ...(evidence?.length ? [fenced(evidence)] : [])];
}

function clusterBlocks(record: RunRecord, { id, title, failures }: RunRecord["clusters"][number]): string[] {
  const shown = failuresOf(record, id).slice(0, MAX_FAILURES_PER_CLUSTER);
  return [
    `#### ${plain(title)} (${plural(failures, "failure")})`,
    ...shown.map((test) =>
      fenced([`${test.name}  ${placeOfFailure(test)}`, ...describeFailure(test, MAX_VALUE_LENGTH)]),
    ),
  ];
}

export function markdownReport(record: RunRecord): string {
  const section = (title: string, blocks: string[]): string[] => (blocks.length > 0 ? [`### ${title}`, ...blocks] : []);
  const probes = record.probes
    .filter(({ state }) => state !== "not-run" || !record.checks)
    .map(({ probe, suite, state, detail }) => `- \`${probe}\` on ${plain(suite)}, ${state}: ${plain(detail)}`);
  const gaps = gapsOf(record)
    .slice(0, MAX_GAPS)
    .map(({ title, why }) => `- ${plain(title)}, ${plain(why)}`);
  const doubts = doubtsOf(record).map((doubt) => fenced([doubt]));
  const failures = record.clusters.flatMap((cluster) => clusterBlocks(record, cluster));
  const unlisted = record.causes - record.clusters.length;
  return [
    `## Fairgreen: ${record.verdict}`,
    `${describeCounts(record.tests)}${describeChecks(record)}. Run \`${record.id}\`, isolation \`${record.isolation}\`.`,
    ...((record.pullRequest && describeApproval(record.pullRequest)) ?? []),
    ...section("Findings", record.findings.flatMap(findingBlocks)),
    ...section("Suites in doubt", doubts),
    ...section("Failures", failures),
    ...(unlisted > 0 ? [`... and ${plural(unlisted, "more cause")}.`] : []),
    ...section("Not checked", gaps.length > 0 ? [gaps.join("\n")] : []),
    ...section("Probes", probes.length > 0 ? [probes.join("\n")] : []),
    ...section("Notes", record.notes.flatMap(findingBlocks)),
  ].join("\n\n");
}
