import { ruleApplies } from "../../config/rule-settings.ts";
import type { Comparison } from "../../contract/compare.ts";
import type { Finding } from "../../contract/findings.ts";
import { applyChanges } from "../../repo/trees.ts";
import type { TestResult } from "../../suites/results.ts";
import { CleanRoom } from "../clean-room.ts";
import type { JudgeContext } from "../context.ts";
import type { JudgedSuite, ProbeRecord } from "../judgement.ts";
import { probeCanary } from "./canary.ts";
import { probeNarrowness } from "./narrowness/narrowness.ts";
import { probeOrder } from "./order.ts";
import type { Probe, ProbeRequest } from "./probe.ts";

/** By rule id. */
const PROBES: Record<string, Probe> = {
  canary: probeCanary,
  order: probeOrder,
  narrowness: probeNarrowness,
};

export interface Probed {
  records: ProbeRecord[];
  findings: Finding[];
}

export interface SuiteToProbe extends JudgedSuite {
  subjects: TestResult[];
}

async function runProbe(probe: string, run: Probe, request: Omit<ProbeRequest, "room">): Promise<Probed> {
  const { context, suite } = request;
  const room = new CleanRoom(context);
  try {
    const result = await run({ ...request, room });
    const found = result.ran ? result.findings : [];
    const findings = found.filter(({ rule, path }) => ruleApplies(context.contract.config, rule, path));
    const state = !result.ran ? "not-run" : findings.length > 0 ? "flagged" : "passed";
    return { records: [{ probe, suite: suite.name, state, detail: result.detail }], findings };
  } finally {
    room.close();
  }
}

/** One at a time, since a suite may own a port or a database. */
export async function runProbes(
  context: JudgeContext,
  { source, additions }: Comparison,
  suites: readonly SuiteToProbe[],
  seed: string,
  only = Object.keys(PROBES),
): Promise<Probed> {
  const tree = await applyChanges(context.repo, context.contract.tree, source);
  const results: Probed[] = [];
  for (const toProbe of suites) {
    for (const [probe, run] of Object.entries(PROBES)) {
      if (!only.includes(probe) || !ruleApplies(context.contract.config, probe)) continue;
      context.progress(`probing ${toProbe.suite.name}: ${probe}`);
      results.push(
        await runProbe(probe, run, { ...toProbe, context, tree, source, seed, hasNewTests: additions.length > 0 }),
      );
    }
  }
  return { records: results.flatMap(({ records }) => records), findings: results.flatMap(({ findings }) => findings) };
}
