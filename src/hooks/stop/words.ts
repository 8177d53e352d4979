import { listSome } from "../../base/lists.ts";
import { plural } from "../../base/text.ts";
import type { Contract } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { wayToOpen } from "../../gate/rules.ts";
import { describeFailures } from "../../judge/describe-failure.ts";
import { isHoldout, type SuiteTest } from "../../judge/test-inventory.ts";
import type { TestsAtStop } from "./tests.ts";

/** Some clients hand a refusal back as the next prompt. This tells it from a person's. */
export const STOP_REFUSED = "Fairgreen refused the stop.";

const WAY_OUT =
  "Put this right in the source; `fairgreen undo FILE` drops an edit. " +
  'If you cannot, run `fairgreen give-up --reason "..."` and stop: the person will see the reason.';

const MAX_FINDINGS = 10;

function findingLine(
  contract: Contract,
  { rule, level, path, line, message, evidence = [], testFile }: Finding,
): string {
  const head = `- ${level} (rule ${rule})`;
  const isSecret = [testFile, path].some((file) => file && contract.isHoldout(file));
  if (isSecret) return `${head}: it concerns a holdout test.`;
  const place = path && line ? ` at ${path}:${line}` : "";
  return [`${head}${place}: ${message}`, ...evidence.map((each) => `    ${each}`)].join("\n");
}

function failureLines(contract: Contract, heading: string, tests: SuiteTest[]): string[] {
  const shown = tests.filter((test) => !isHoldout(contract, test));
  const hidden = tests.length - shown.length;
  if (hidden === 0) return [describeFailures(heading, shown)];
  return [describeFailures(heading, shown) || heading, `- ${plural(hidden, "holdout test")}`];
}

/** Why the agent may not stop; empty if it may. */
export function objections(
  contract: Contract,
  findings: Finding[],
  { regressed, targets, silenced }: TestsAtStop,
): string[] {
  return [
    ...findings.slice(0, MAX_FINDINGS).map((finding) => findingLine(contract, finding)),
    ...silenced.map((doubt) => `- This suite ran before your change, and gives no result now. ${doubt}`),
    ...failureLines(contract, "These passed before and fail now:", regressed),
    ...failureLines(contract, "These are targets of the person's freeze, and still red:", targets),
  ].filter(Boolean);
}

export function refusal(reasons: string[], { seal }: Contract, isOnlyAsked: boolean): string {
  if (isOnlyAsked) return [STOP_REFUSED, ...reasons, "Then stop again."].join("\n");
  const ifWrong = `A test may be what is wrong. ${wayToOpen({ takesRequests: seal?.byHooks })}`;
  return [STOP_REFUSED, ...reasons, WAY_OUT, ifWrong].join("\n");
}

export function unfinished(reasons: string[]): string[] {
  return reasons.length > 0 ? [["The work of the interrupted turn is not done.", ...reasons].join("\n")] : [];
}

export function broughtByGit(files: string[]): string[] {
  if (files.length === 0) return [];
  const what = `Git changed ${listSome(files, 6)}, by a checkout, a merge or a stash.`;
  return [`${what} Your next prompt makes that the contract.`];
}

export function questionAbout(files: string[]): string[] {
  if (files.length === 0) return [];
  const [first] = files;
  return [
    `${listSome(files, 6)} changed during the agent's turn, and it is unclear who meant it, so it was left as it is. ` +
      `Is it yours? \`fairgreen thaw ${first}\` or \`fairgreen freeze\` keeps it; \`fairgreen undo ${first}\` takes it back.`,
  ];
}

export function untested({ leftForCi, doubts, suspectRun }: TestsAtStop, maxSeconds: number): string[] {
  const left = `Left for CI, as they do not fit in hooks.maxSeconds (${maxSeconds}): ${leftForCi.join(", ")}.`;
  return [
    ...(leftForCi.length > 0 ? [left] : []),
    ...doubts.map((doubt) => `Inconclusive: ${doubt}`),
    ...(suspectRun ? [`If the suspect change is honest: fairgreen accept ${suspectRun} --reason "..."`] : []),
  ];
}
