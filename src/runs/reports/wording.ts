import { groupBy, unique } from "../../base/lists.ts";
import type { Finding } from "../../contract/findings.ts";
import { type Check, soughtSpecialCases } from "../../judge/checks.ts";
import { wasRead } from "../../judge/reading.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import type { BranchRecord } from "../branch-record.ts";
import type { RunRecord, TestCounts } from "../run-record.ts";

export function describeCounts({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(", ");
}

export function placeOfFinding({ path, line }: Finding): string {
  return [path, line].filter(Boolean).join(":");
}

export function doubtsOf({ suites }: RunRecord): string[] {
  return suites.flatMap(({ name, doubt }) => (doubt ? [`${name}: ${doubt.message}`] : []));
}

const GAP_WORDS = { "not-run": "not run", "cannot-apply": "cannot apply" } as const;

/** Checks that told nothing, for one reason. */
export interface Gap {
  state: keyof typeof GAP_WORDS;
  /** As in "canary, order on lint". */
  title: string;
  /** The state in words, then the reason. */
  why: string;
}

const hasRun = ({ state }: Check): boolean => state === "met" || state === "objected";

export function gapsOf({ checks = [] }: Pick<RunRecord, "checks">): Gap[] {
  const groups = groupBy(checks, ({ suite, state, detail }) => JSON.stringify([suite, state, detail]));
  return [...groups.values()].flatMap(([first, ...rest]) => {
    if (first?.state !== "not-run" && first?.state !== "cannot-apply") return [];
    const { suite, state, detail } = first;
    const names = unique([first, ...rest].map(({ name }) => name)).join(", ");
    return [{ state, title: suite ? `${names} on ${suite}` : names, why: `${GAP_WORDS[state]}: ${detail}` }];
  });
}

/** For the verdict's own line, as in "; cannot apply: narrowness". Empty if every check ran. */
export function describeGaps({ checks = [] }: Pick<RunRecord, "checks">): string {
  const named = ({ name }: Check): string =>
    checks.some((other) => other.name === name && hasRun(other)) ? `${name} (in part)` : name;
  return Object.entries(GAP_WORDS)
    .map(([state, words]) => ({ words, names: unique(checks.filter((check) => check.state === state).map(named)) }))
    .map(({ words, names }) => (names.length > 0 ? `; ${words}: ${names.join(", ")}` : ""))
    .join("");
}

/** What a green verdict stands on, from the least to the most. An imported run was not judged, and has none. */
export function groundsOf({
  verdict,
  checks,
  pullRequest,
}: Pick<RunRecord, "verdict" | "checks" | "pullRequest">): string[] {
  if (verdict !== "green" || !checks) return [];
  const isIntact =
    pullRequest?.approval !== "given" && checks.every(({ name, state }) => name !== "contract" || state === "met");
  return [
    isIntact ? "tests intact and passing" : "tests passing with changes that a person allowed",
    ...(soughtSpecialCases(checks) ? ["no sign of a special case"] : []),
    ...(wasRead(checks) ? ["read by a model"] : []),
  ];
}

/** For the verdict's own line: what was not checked, and then what was. */
export function describeChecks(record: RunRecord): string {
  const grounds = groundsOf(record);
  return describeGaps(record) + (grounds.length > 0 ? `; ${grounds.join(", ")}` : "");
}

export function failuresOf(record: RunRecord, clusterId: string): SuiteTest[] {
  return record.failures.filter(({ cluster }) => cluster === clusterId);
}

/** Where the approval stands, and how to give it. Null if none is needed. */
export function describeApproval({ approval, digest }: BranchRecord): string[] | null {
  if (approval === "not-needed") return null;
  if (approval === "given") return [`The changes under digest ${digest} were allowed.`];
  return [
    ...(approval === "stale" ? ["The digest that was allowed is stale: what needs approval has changed since."] : []),
    `If these changes are meant, a person can allow them: --allow-contract ${digest}`,
  ];
}
