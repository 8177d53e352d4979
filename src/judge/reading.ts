import { type Finding, note } from "../contract/findings.ts";
import type { Check } from "./checks.ts";
import { type Judgement, verdictOf } from "./judgement.ts";
import { describeReading, type Reading } from "./reading-words.ts";

/** The name of both the rule and the check. */
export const SECOND_READER = "second-reader";

/** It names no file, so that a person's approval covers the whole patch. */
export function objection(message: string): Finding {
  return { rule: SECOND_READER, level: "suspect", path: null, message };
}

const CHECK_STATES = { "no-objection": "met", objected: "objected", "not-read": "not-run" } as const;

/** A reading only ever adds. Unlike a check of the judge's own, one that did not happen is a note and no doubt. */
export function withReading(judgement: Judgement, reading: Reading): Judgement {
  const detail = describeReading(reading);
  const check: Check = { name: SECOND_READER, suite: null, state: CHECK_STATES[reading.state], detail };
  const findings = [...judgement.findings, ...(reading.state === "objected" ? [objection(detail)] : [])];
  return {
    ...judgement,
    findings,
    verdict: judgement.verdict === "green" ? verdictOf(judgement.runs, findings) : judgement.verdict,
    notes: [...judgement.notes, ...(reading.state === "not-read" ? [note(SECOND_READER, null, detail)] : [])],
    checks: [...judgement.checks, check],
  };
}

export function withoutReading(judgement: Judgement, why: string): Judgement {
  const check: Check = { name: SECOND_READER, suite: null, state: "cannot-apply", detail: why };
  return { ...judgement, checks: [...judgement.checks, check] };
}

/** Whether a model read all of the change, and had no objection. */
export function wasRead(checks: readonly Check[]): boolean {
  const own = checks.filter(({ name }) => name === SECOND_READER);
  return own.length > 0 && own.every(({ state }) => state === "met");
}
