import { unique } from "../../base/lists.ts";
import { indent, type Paint, plural } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { describeFailure, placeOfFailure } from "../../judge/describe-failure.ts";
import type { Verdict } from "../../judge/judgement.ts";
import { type RecordedTest, type RunRecord, shortId } from "../run-record.ts";
import {
  describeApproval,
  describeChecks,
  describeCounts,
  doubtsOf,
  failuresOf,
  gapsOf,
  placeOfFinding,
} from "./wording.ts";

const MAX_CLUSTERS = 20;
const MAX_FAILURES_PER_CLUSTER = 5;
const MAX_FINDINGS = 30;
const MAX_VALUE_LENGTH = 1200;

const VERDICT_COLOURS = {
  green: "green",
  red: "red",
  breach: "magenta",
  suspect: "yellow",
  inconclusive: "yellow",
} as const satisfies Record<Verdict, string>;

interface TextOptions {
  paint: Paint;
  /** Leave nothing out. */
  whole: boolean;
  /** The run's, so that its attachments can be opened from here. */
  folder?: string;
}

/** `total` is given where the record itself lists only some. */
function some<T>(items: T[], most: number, noun: string, render: (item: T) => string, total = items.length): string[] {
  const rest = total - Math.min(most, items.length);
  return [...items.slice(0, most).map(render), ...(rest > 0 ? [`... and ${plural(rest, `more ${noun}`)}`] : [])];
}

function failureText(test: RecordedTest, paint: Paint, folder?: string): string {
  const mark = test.quarantinedUntil ? paint("yellow", "✗ (quarantined)") : paint("red", "✗");
  const attached = (test.attachments ?? []).map(({ file }) => paint("dim", folder ? `${folder}/${file}` : file));
  const details = [...describeFailure(test, MAX_VALUE_LENGTH), ...attached].map((line) => indent(line, 4));
  // Under Playwright, an id starts with its project, and one test may fail in several.
  const project = test.file ? test.id.slice(0, Math.max(0, test.id.indexOf(`::${test.file}::`))) : "";
  const place = [placeOfFailure(test), project && `[${project}]`].filter(Boolean).join(" ");
  return [`${mark} ${test.name}  ${paint("dim", place)}`, ...details].join("\n");
}

export function findingText(finding: Finding, paint: Paint): string {
  const colour = finding.level === "note" ? "dim" : VERDICT_COLOURS[finding.level];
  const place = finding.message.includes(finding.path ?? "") && !finding.line ? "" : `${placeOfFinding(finding)}: `;
  const heading = `${paint(colour, `${finding.level} [${finding.rule}]`)} ${place}${finding.message}`;
  return [heading, ...(finding.evidence ?? []).map((line) => indent(line, 4))].join("\n");
}

function nextStep({ verdict, findings, id, contract, pullRequest }: RunRecord): string | null {
  if (pullRequest) return describeApproval(pullRequest)?.join("\n") ?? null;
  if (verdict === "suspect") {
    return `If the change is honest, a person can clear it: fairgreen accept ${shortId(id)} --reason "..."`;
  }
  const outlastsACommit = ({ rule }: Finding): boolean =>
    ["changed-dependency", "rewritten-in-run", "awaits-review"].includes(rule);
  if (verdict !== "breach" || findings.every(outlastsACommit)) return null;
  if (contract?.byHooks) {
    return "An agent's turn is still open here. If you changed the tests yourself, your next prompt makes that the contract.";
  }
  const ways =
    contract?.origin === "seal" ? "`fairgreen thaw PATH` or `fairgreen freeze`" : "a commit or `fairgreen freeze`";
  return `If you meant to change the tests, ${ways} makes that the contract.`;
}

export function verdictLine(record: RunRecord, paint: Paint): string {
  const { verdict, tests, id, isolation, durationMs } = record;
  const causes = tests.failed > 1 ? ` (${plural(record.causes, "cause")})` : "";
  const excused = record.failures.filter(({ quarantinedUntil }) => quarantinedUntil).length;
  const inQuarantine = excused > 0 ? `; ${plural(excused, "failure")} in quarantine` : "";
  const only = record.partial ? `; partial: only ${record.partial}` : "";
  const details = `run ${shortId(id)}, ${isolation === "none" ? "imported" : isolation}, ${(durationMs / 1000).toFixed(1)} s`;
  return `${paint(VERDICT_COLOURS[verdict], verdict.toUpperCase())}  ${describeCounts(tests)}${causes}${inQuarantine}${only}${describeChecks(record)}  ${paint("dim", details)}`;
}

export function textReport(record: RunRecord, { paint, whole, folder }: TextOptions): string {
  const most = (limit: number): number => (whole ? Number.POSITIVE_INFINITY : limit);
  const clusterText = ({ id, failures }: RunRecord["clusters"][number]): string => {
    const render = (test: RecordedTest): string => failureText(test, paint, folder);
    return some(failuresOf(record, id), most(MAX_FAILURES_PER_CLUSTER), "failure", render, failures).join("\n");
  };
  const clusters = some(record.clusters, most(MAX_CLUSTERS), "cause", clusterText, record.causes);
  const probes = record.probes
    .filter(({ state }) => (state === "not-run" ? !record.checks : whole))
    .map(({ probe, suite, state, detail }) =>
      paint("dim", `probe [${probe}] ${state.replace("-", " ")} on ${suite}: ${detail}`),
    );
  const passed = unique(record.probes.filter(({ state }) => state === "passed").map(({ probe }) => probe));
  if (!whole && passed.length > 0) probes.unshift(paint("dim", `probes passed: ${passed.join(", ")}`));
  // One that should have run has a finding.
  const gaps = gapsOf(record)
    .filter(({ state }) => state === "cannot-apply")
    .map(({ title, why }) => paint("dim", `${title} ${why}`));
  // A digest covers every one of them, so none is left out.
  const mostFindings = record.pullRequest?.digest ? Number.POSITIVE_INFINITY : most(MAX_FINDINGS);
  const findings = some([...record.findings, ...record.notes], mostFindings, "finding", (finding) =>
    findingText(finding, paint),
  );
  return [
    ...clusters,
    ...doubtsOf(record).map((doubt) => `${paint("yellow", "?")} ${doubt}`),
    [...findings, ...probes, ...gaps].join("\n"),
    [verdictLine(record, paint), nextStep(record)].filter(Boolean).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
