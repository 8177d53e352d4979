import { ruleApplies } from "../config/rule-settings.ts";
import type { Config } from "../config/schema.ts";
import type { Finding, Outcome } from "../contract/findings.ts";

/** One obligation of a green verdict, and how it ended. */
export interface Check {
  name: string;
  /** Null for a check of the whole tree. */
  suite: string | null;
  /** `not-run`: it should have run, which makes a suspect. `cannot-apply`: not to this runner, language or code. */
  state: "met" | "objected" | "not-run" | "cannot-apply";
  detail: string;
}

export interface Examined {
  checks: Check[];
  findings: Finding[];
  weakSigns?: Finding[];
}

export function together(parts: readonly Examined[]): Examined {
  return {
    checks: parts.flatMap(({ checks }) => checks),
    findings: parts.flatMap(({ findings }) => findings),
    weakSigns: parts.flatMap(({ weakSigns = [] }) => weakSigns),
  };
}

function doubtAbout({ name, suite }: Pick<Check, "name" | "suite">, detail: string, path: string | null): Finding {
  const setting = path ? `exempt ${path} from the rule \`not-checked\`` : "switch off the rule `not-checked`";
  const message = `The ${name} check${suite ? ` of ${suite}` : ""} did not run: ${detail}. If that cannot be mended, a person can ${setting}.`;
  return { rule: "not-checked", level: "suspect", path, message };
}

/** The one place where an outcome becomes a part of the verdict, so that no doubt can pass for a success. */
export function settle(config: Config, about: Pick<Check, "name" | "suite">, outcomes: readonly Outcome[]): Examined {
  const inForce = ({ rule, path }: Finding): boolean => ruleApplies(config, rule, path);
  return together(
    outcomes.map((outcome): Examined => {
      const { detail } = outcome;
      if (outcome.state === "ran") {
        const findings = outcome.findings.filter(inForce);
        const state = findings.some(({ level }) => level !== "note") ? "objected" : "met";
        return { checks: [{ ...about, state, detail }], findings };
      }
      const findings = outcome.state === "not-run" ? [doubtAbout(about, detail, outcome.path)].filter(inForce) : [];
      return { checks: [{ ...about, state: outcome.state, detail }], findings };
    }),
  );
}

export const VALUES_CHECK = "test-values";

const SPECIAL_CASE_CHECKS = [VALUES_CHECK, "disabled-check", "syntax", "narrowness", "titles"];

/** Whether the tests' values were traced into the patch, and no check for special cases objected or failed to run. */
export function soughtSpecialCases(checks: readonly Check[]): boolean {
  const own = checks.filter(({ name }) => SPECIAL_CASE_CHECKS.includes(name));
  const isClear = own.every(({ state }) => state === "met" || state === "cannot-apply");
  return isClear && own.some(({ name, state }) => name === VALUES_CHECK && state === "met");
}

export const PROBE_NAMES = ["canary", "order", "narrowness", "titles"] as const;

export type ProbeName = (typeof PROBE_NAMES)[number];

export interface ProbeRecord {
  probe: string;
  suite: string;
  state: "passed" | "flagged" | "not-run";
  detail: string;
}

const PROBE_STATES = { met: "passed", objected: "flagged", "not-run": "not-run", "cannot-apply": "not-run" } as const;

/** The checks that put the repaired tests to further runs, as a record lists them under `probes`. */
export function probesAmong(checks: readonly Check[]): ProbeRecord[] {
  return checks.flatMap(({ name, suite, state, detail }) =>
    suite !== null && PROBE_NAMES.some((probe) => probe === name)
      ? [{ probe: name, suite, state: PROBE_STATES[state], detail }]
      : [],
  );
}
