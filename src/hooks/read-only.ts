import type { Reply } from "../clients/dialect.ts";
import { sessionContract } from "../contract/sealing.ts";
import { gatePolicyFor } from "../gate/contract-policy.ts";
import { openProjectToRead } from "../runs/project.ts";
import { type HookFiring, ruleOnTool } from "./quick/quick-path.ts";

/** Under `guard` the hooks can record nothing. The gate still rules, and a stop gets a verdict but is never refused. */
export async function answerReadOnly(firing: HookFiring, stateDir: string): Promise<Reply> {
  const { place, event, at } = firing;
  if (event.moment === "prompt") {
    return {
      notice: `Fairgreen: ${stateDir} is read-only here, so the hooks only consult the gate, and refuse no stop.`,
    };
  }
  if (event.moment === "stop") return (await import("./stop/verdict-only.ts")).tellVerdict(place.root, at);
  if (event.moment !== "before-tool" || !event.tool?.call) return {};
  const state = await openProjectToRead(place.root);
  const contract = await sessionContract(state);
  const policy = gatePolicyFor({ ...state.repo, stateDir }, contract, state.ignored);
  // With no seal to go by, a test that the agent has just written would look frozen.
  const ruling = ruleOnTool(firing, contract.origin === "seal" ? policy : { ...policy, frozen: [] });
  return ruling.allowed ? {} : { deny: ruling.reason };
}
