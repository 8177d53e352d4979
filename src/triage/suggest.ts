import { groupBy, unique } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import type { TestResult } from "../runners/results.ts";
import type { TestRef } from "../store/results.ts";
import type { Suggestion } from "../store/triage/cluster-label.ts";
import type { TestOutcome } from "../store/triage/outcomes.ts";
import type { Standing } from "../store/triage/standing.ts";
import { outageIn } from "./outage.ts";
import { staleSignOf } from "./signs.ts";

/** Breaking a test, mending it and breaking it again makes three turns. More is hardly anyone's doing. */
const MOST_TURNS_BY_EDITS = 3;

const REPEATS = [2, 3, 4, 5, 6];

/** A report lists a test that was run again as another case, which is numbered. */
export function withRepeats({ suite, id }: TestRef): TestRef[] {
  const first = id.replace(/ #\d+$/, "");
  return unique([id, ...REPEATS.map((count) => `${first} #${count}`)]).map((each) => ({ suite, id: each }));
}

interface Symptoms {
  standing: Standing;
  /** One of the cluster's tests, and what it and its repeats did lately, newest first. */
  test: TestResult;
  outcomes: TestOutcome[];
}

/** On a laptop, a test goes red and green with every edit. So turns count only among imports, which tested commits. */
function flakiness({ standing, outcomes }: Symptoms): string | null {
  const own = outcomes.filter(({ passed, cluster }) => passed || cluster === standing.id);
  const bySubject = groupBy(own, ({ tree, commit, runId }) => tree ?? commit ?? runId);
  if ([...bySubject.values()].some((same) => same.some(({ passed }) => passed !== same[0]?.passed)))
    return "It has both passed and failed on exactly the same files.";
  const isDeniedBy = (reported: TestOutcome, here: TestOutcome): boolean =>
    reported.tree === null &&
    here.commit !== null &&
    reported.commit === here.commit &&
    reported.passed !== here.passed;
  if (own.some((here) => !here.isUncommitted && own.some((reported) => isDeniedBy(reported, here))))
    return "On one commit, it has both passed and failed, in CI and here.";
  const retried = outcomes.filter((outcome) => outcome.retried).length;
  if (retried > 0) return `It passed only on a retry in ${retried} of ${plural(outcomes.length, "run")}.`;
  const imported = own.filter(({ tree }) => tree === null);
  const turns = imported.filter(({ passed }, index) => index > 0 && passed !== imported[index - 1]?.passed).length;
  return turns > MOST_TURNS_BY_EDITS
    ? `It went between pass and fail ${turns} times in ${imported.length} runs.`
    : null;
}

/** A guess for a person to weigh. It opens nothing. */
export function suggestLabel(symptoms: Symptoms): Suggestion {
  const { standing, test } = symptoms;
  // Tests may also share a name by chance. Only a pass after the failure is marked as a second try.
  const outcomes = symptoms.outcomes.filter(({ id, retried }) => id === test.id || retried);
  if (standing.labelled?.hasLapsed) {
    const { label, by, at } = standing.labelled;
    return { label, evidence: `${by} called it that on ${at.slice(0, 10)}. It has passed since, and is back.` };
  }
  const outage = test.failure && !test.flaky && outageIn(test.failure, false);
  if (outage) return { label: "environment", evidence: `The error says that ${outage}.` };
  if (test.breakage) return { label: "regression", evidence: test.breakage };
  const flaky = flakiness({ ...symptoms, outcomes });
  if (flaky) return { label: "flaky", evidence: flaky };
  const sign = staleSignOf(test);
  if (sign) return { label: "maintenance", evidence: sign.evidence };
  const pass = outcomes.find(({ passed, runId }) => passed && runId < standing.lastRunId);
  const past = pass ? `It last passed on ${pass.at.slice(0, 10)}` : "It has no pass on record";
  return { label: "regression", evidence: `${past}, and nothing points at the test or the environment.` };
}
