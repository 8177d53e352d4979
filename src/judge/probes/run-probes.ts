import { ruleApplies } from "../../config/rule-settings.ts";
import type { Comparison } from "../../contract/compare.ts";
import { cannotApply, type Outcome } from "../../contract/findings.ts";
import { applyChanges } from "../../repo/trees.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import { type Examined, PROBE_NAMES, type ProbeName, settle, together } from "../checks.ts";
import { CleanRoom } from "../clean-room.ts";
import { clearOfQuarantines } from "../completeness/settle.ts";
import type { JudgeContext } from "../context.ts";
import { during } from "../replay.ts";
import { examineValues } from "../values/examine.ts";
import { probeCanary } from "./canary.ts";
import { probeNarrowness } from "./narrowness/narrowness.ts";
import { probeOrder } from "./order.ts";
import type { Probe, ProbeRequest, SuiteToProbe } from "./probe.ts";
import { probeTitles } from "./titles.ts";

/** By rule id. */
const PROBES: Record<ProbeName, Probe> = {
  canary: probeCanary,
  order: probeOrder,
  narrowness: probeNarrowness,
  titles: probeTitles,
};

export type { SuiteToProbe };

async function runProbe(name: ProbeName, request: Omit<ProbeRequest, "room">): Promise<Outcome | null> {
  const { context, suite } = request;
  if (isJudgedByExitCode(suite) && name !== "titles") return cannotApply("the suite is judged by its exit code alone");
  context.progress(`probing ${suite.name}: ${name}`);
  const room = new CleanRoom(during(`${name} probe`, context));
  try {
    return await PROBES[name]({ ...request, room });
  } finally {
    room.close();
  }
}

/** All that is asked of a repair, or `only` some probes. One at a time, since a suite may own a port or a database. */
export async function runProbes(
  context: JudgeContext,
  { source, additions }: Comparison,
  suites: readonly SuiteToProbe[],
  seed: string,
  only?: readonly ProbeName[],
): Promise<Examined> {
  const { config } = context.contract;
  const tree = await applyChanges(context.repo, context.contract.tree, source);
  const parts = only ? [] : [await examineValues(context, source, suites)];
  for (const toProbe of suites) {
    const clear = await clearOfQuarantines(context, { ...toProbe, tree });
    const request = { ...toProbe, ...clear, context, source, seed, hasNewTests: additions.length > 0 };
    for (const name of (only ?? PROBE_NAMES).filter((probe) => ruleApplies(config, probe))) {
      const outcome = await runProbe(name, request);
      if (outcome) parts.push(settle(config, { name, suite: toProbe.suite.name }, [outcome]));
    }
  }
  return together(parts);
}
