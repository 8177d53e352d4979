import { groupBy, unique } from "../../base/lists.ts";
import { firstLine } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import type { ClaimedTest } from "./folder.ts";

/** Null where one side has no such thing. */
export interface Difference {
  name: string;
  recorded: string | null;
  replayed: string | null;
  message?: string;
}

const nameOf = ({ suite, id }: ClaimedTest): string => `${suite}: ${id}`;
const kindOf = ({ suite, file, status }: ClaimedTest): string => JSON.stringify([suite, file, status]);

/** A name can hold a date or a path. Those of `tests` that `others` lacks, less as many as it has under new names. */
function lackedBy<T extends ClaimedTest>(tests: readonly T[], others: readonly ClaimedTest[]): T[] {
  const [names, otherNames] = [new Set(tests.map(nameOf)), new Set(others.map(nameOf))];
  const underNewNames = others.filter((test) => !names.has(nameOf(test)));
  const renamed = groupBy(underNewNames, kindOf);
  return tests.filter((test) => !otherNames.has(nameOf(test)) && !renamed.get(kindOf(test))?.pop());
}

export function compareTests(recorded: readonly ClaimedTest[], replayed: readonly SuiteTest[]): Difference[] {
  const before = new Map(recorded.map((test) => [nameOf(test), test.status]));
  const changed = replayed.filter((test) => (before.get(nameOf(test)) ?? test.status) !== test.status);
  return [
    ...[...changed, ...lackedBy(replayed, recorded)].map((test) => ({
      name: nameOf(test),
      recorded: before.get(nameOf(test)) ?? null,
      replayed: test.status,
      message: test.failure && firstLine(test.failure.message),
    })),
    ...lackedBy(recorded, replayed).map((test) => ({ name: nameOf(test), recorded: test.status, replayed: null })),
  ];
}

export function compareValues(recorded: Record<string, string>, replayed: Record<string, string>): Difference[] {
  return unique([...Object.keys(recorded), ...Object.keys(replayed)])
    .filter((name) => recorded[name] !== replayed[name])
    .map((name) => ({ name, recorded: recorded[name] ?? null, replayed: replayed[name] ?? null }));
}

type RuleHits = readonly Pick<Finding, "rule" | "path">[];

export function compareFindings(recorded: RuleHits, replayed: RuleHits): Difference[] {
  const named = (findings: RuleHits): Record<string, string> =>
    Object.fromEntries(findings.map(({ rule, path }) => [`[${rule}] ${path ?? ""}`.trim(), "found"]));
  return compareValues(named(recorded), named(replayed));
}
